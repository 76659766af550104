package storage

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/flate"
)

// A document's HTML repeats its text, so it is stored as DEFLATE with that text for a dictionary, after the byte
// deflatedMark. The column is of no use beside another text. Format 2 stored it as [packed], which never begins so.
const deflatedMark = 0

// htmlPacker keeps the compressor's tables from one document to the next. The zero value is ready.
type htmlPacker struct{ deflater *flate.Writer }

// pack returns the column for a content's HTML. Neither the level nor a buffer can make the compressor fail.
func (p *htmlPacker) pack(c *Content) []byte {
	if c.HTML == "" {
		return []byte{}
	}
	if p.deflater == nil {
		p.deflater, _ = flate.NewWriter(nil, flate.BestSpeed)
	}
	column := bytes.NewBuffer([]byte{deflatedMark})
	p.deflater.ResetDict(column, []byte(c.Text))
	_, _ = io.WriteString(p.deflater, c.HTML)
	_ = p.deflater.Close()
	return column.Bytes()
}

// htmlUnpacker is the same for reading.
type htmlUnpacker struct{ inflater io.Reader }

func (u *htmlUnpacker) unpack(column []byte, text string) (string, error) {
	deflated, ok := bytes.CutPrefix(column, []byte{deflatedMark})
	if !ok {
		var html packed
		err := html.Scan(column)
		return string(html), err
	}
	if used, ok := u.inflater.(flate.Resetter); !ok {
		u.inflater = flate.NewReaderDict(bytes.NewReader(deflated), []byte(text))
	} else if err := used.Reset(bytes.NewReader(deflated), []byte(text)); err != nil {
		return "", err
	}
	html, err := io.ReadAll(u.inflater)
	return string(html), err
}
