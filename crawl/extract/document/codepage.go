package document

import (
	"strconv"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// codePageNames has the web's names for the code pages of Windows that are not called by their numbers.
var codePageNames = map[int]string{932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 10000: "macintosh", 65001: "utf-8"}

// decodeCodePage reads text in a code page of Windows. A file that names none, or an unknown one, is in 1252.
func decodeCodePage(encoded []byte, page int) string {
	name, named := codePageNames[page]
	if !named {
		name = "windows-" + strconv.Itoa(page)
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		encoding = charmap.Windows1252
	}
	text, _ := encoding.NewDecoder().Bytes(encoded) // what cannot be read becomes U+FFFD
	return string(text)
}
