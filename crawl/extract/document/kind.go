package document

import (
	"bytes"
	"cmp"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
)

// format is a type of file that has a reader.
type format struct {
	// names are its extensions and media types. The first is its short name, and the second its usual media type.
	names  []string
	family family
}

// family groups the formats that are recognised, and mostly read, alike.
type family int

const (
	noFamily family = iota
	textFamily
	pdfFamily
	zipFamily
	compoundFamily
	rtfFamily
	imageFamily
)

const (
	officeType = "application/vnd.openxmlformats-officedocument."
	openType   = "application/vnd.oasis.opendocument."
)

var formats = []format{
	{[]string{"pdf", "application/pdf", "application/x-pdf"}, pdfFamily},
	{[]string{"docx", officeType + "wordprocessingml.document", "docm", "dotx", "dotm"}, zipFamily},
	{[]string{"xlsx", officeType + "spreadsheetml.sheet", "xlsm", "xltx", "xltm"}, zipFamily},
	{[]string{"pptx", officeType + "presentationml.presentation", "pptm", "ppsx", "ppsm", "potx", "potm"}, zipFamily},
	{[]string{"odt", openType + "text", "ott", openType + "text-template"}, zipFamily},
	{[]string{"ods", openType + "spreadsheet", "ots", openType + "spreadsheet-template"}, zipFamily},
	{[]string{"odp", openType + "presentation", "otp", openType + "presentation-template"}, zipFamily},
	{[]string{"doc", "application/msword"}, compoundFamily},
	{[]string{"xls", "application/vnd.ms-excel"}, compoundFamily},
	{[]string{"ppt", "application/vnd.ms-powerpoint", "pps"}, compoundFamily},
	{[]string{"rtf", "application/rtf", "text/rtf"}, rtfFamily},
	{[]string{"txt", "text/plain", "text"}, textFamily},
	{[]string{"md", "text/markdown", "markdown", "text/x-markdown"}, textFamily},
	{[]string{"png", "image/png"}, imageFamily},
	{[]string{"jpg", "image/jpeg", "jpeg"}, imageFamily},
	{[]string{"tiff", "image/tiff", "tif"}, imageFamily},
	{[]string{"gif", "image/gif"}, imageFamily},
	{[]string{"bmp", "image/bmp"}, imageFamily},
	{[]string{"webp", "image/webp"}, imageFamily},
}

// formatOf returns the format that has a name, or the zero one.
func formatOf(name string) format {
	for _, f := range formats {
		if slices.Contains(f.names, name) {
			return f
		}
	}
	return format{}
}

// Label is what a file is said to be. Either part may be empty, or wrong.
type Label struct {
	// Name is the file's name, without folders.
	Name string
	// MediaType is in lower case, and has no parameters.
	MediaType string
}

var extensionSyntax = regexp.MustCompile(`^[a-z0-9_~+-]{1,12}$`)

func (l Label) extension() string {
	return extensionSyntax.FindString(strings.ToLower(strings.TrimPrefix(path.Ext(l.Name), ".")))
}

// IsVague tells whether the media type is one that servers give to any download.
func (l Label) IsVague() bool {
	_, subtype, _ := strings.Cut(l.MediaType, "/")
	return slices.Contains([]string{"", "octet-stream", "binary", "unknown", "download", "x-download", "force-download"}, subtype)
}

// Kind is the type of one file.
type Kind struct {
	// Name is a short name such as pdf. For a type that has no reader it is the extension, and may be empty.
	Name   string
	family family
	// names are those by which a [FileType] knows the file.
	names []string
}

// IsReadable tells whether the type has a reader.
func (k Kind) IsReadable() bool { return k.family != noFamily }

// IsText tells whether the file is plain text or Markdown.
func (k Kind) IsText() bool { return k.family == textFamily }

// IsImage tells whether the file is one that OCR can read.
func (k Kind) IsImage() bool { return k.family == imageFamily }

// Kind returns the type that the label claims.
func (l Label) Kind() Kind {
	byType, byName := formatOf(l.MediaType), formatOf(l.extension())
	// Servers call plain text whatever they do not know.
	if byName.family != noFamily && (byType.family == noFamily || l.MediaType == "text/plain") {
		return l.as(byName)
	}
	return l.as(byType)
}

// as returns the Kind of a file that is known to have a format. A label counts beside it where it can be true: a PDF is
// not a php file, but a text file can be a csv file.
func (l Label) as(f format) Kind {
	k := Kind{family: f.family}
	if f.family != noFamily {
		k.Name, k.names = f.names[0], slices.Clone(f.names[:2])
	}
	for _, name := range []string{l.extension(), l.MediaType} {
		if name != "" && (f.family <= textFamily && formatOf(name).family == noFamily || slices.Contains(f.names, name)) {
			k.names = append(k.names, name)
		}
	}
	k.Name = cmp.Or(k.Name, l.extension())
	return k
}

// Identify returns the type of a file by its content, and by its label where that leaves a doubt. Given only the start
// of a file, at least 1 KB, it may take one office format for another: see [IsSettled].
func Identify(label Label, content []byte) Kind {
	claimed := label.Kind()
	switch signed := signature(content); signed.family {
	case zipFamily, compoundFamily:
		if name := nameInContainer(signed.family, content); name != "" {
			return label.as(formatOf(name))
		}
		// It is cut short, broken or encrypted, or else it is no document.
		if claimed.family == zipFamily || claimed.family == compoundFamily {
			return claimed
		}
		return label.as(format{})
	case noFamily:
	default:
		return label.as(signed)
	}

	switch text := isText(content); {
	case claimed.family == textFamily && !text:
		return label.as(format{})
	case claimed.family == noFamily && text && label.IsVague() && label.extension() == "":
		return label.as(formatOf("txt"))
	case claimed.family == compoundFamily && text && len(content) > 0 && !IsMarkup(content):
		// A CSV file may be sent as a workbook. Text that is sent as text is more likely an error message.
		if label.IsVague() || formatOf(label.MediaType).family == compoundFamily {
			return label.as(formatOf("txt"))
		}
	}
	return claimed
}

// IsSettled tells whether the start of a file is enough to know its type. An office file is told from other archives
// only as a whole.
func IsSettled(label Label, start []byte) bool {
	switch signature(start).family {
	case compoundFamily:
		return false
	case zipFamily:
		return !officeEntry.Match(start) && label.Kind().family != zipFamily
	}
	return true
}

var (
	// officeEntry matches an archive whose first entry is one that office files begin with.
	officeEntry = regexp.MustCompile(`^PK\x03\x04(?s:.){14,26}(?:\[Content_Types]|mimetype|_rels/|docProps/|customXml/|word/|xl/|ppt/|` +
		`META-INF/manifest|Configurations2/|Thumbnails/|(?:content|styles|meta|settings)\.xml)`)
	markupStart = regexp.MustCompile(`^\x{feff}?\s*<[!?A-Za-z]`)
	bitmapStart = regexp.MustCompile(`^BM(?s:.){1,4}\x00{4}`)
)

// HasSignature tells whether content begins like a file that is neither HTML nor text.
func HasSignature(content []byte) bool { return signature(content).family != noFamily }

// signature returns the format that content begins like. That of a container has no names.
func signature(content []byte) format {
	begins := func(mark string) bool { return bytes.HasPrefix(content, []byte(mark)) }
	// A script that sends a file often lets some white space slip out first.
	padded := bytes.TrimLeft(content[:min(len(content), 1024)], "\ufeff \t\r\n")
	switch {
	case bytes.HasPrefix(padded, []byte("%PDF-")):
		return formatOf("pdf")
	case begins(`{\rtf`):
		return formatOf("rtf")
	case begins(compoundMark):
		return format{family: compoundFamily}
	case begins("II*\x00"), begins("MM\x00*"):
		return formatOf("tiff")
	}
	switch sniffed := http.DetectContentType(content); sniffed {
	case "application/zip":
		return format{family: zipFamily}
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return formatOf(sniffed)
	case "image/bmp":
		// Its mark alone also begins a text about BMW.
		if bitmapStart.Match(content) {
			return formatOf(sniffed)
		}
	}
	return format{}
}

func nameInContainer(f family, content []byte) string {
	if f == compoundFamily {
		return openCompound(content).formatName()
	}
	return formatInArchive(content)
}

// isText takes a few control characters, which old text files have, but not the zeros of a binary file.
func isText(content []byte) bool {
	return strings.HasPrefix(http.DetectContentType(content), "text/") || bytes.IndexByte(content[:min(len(content), 1024)], 0) < 0
}

// IsMarkup tells whether content begins like HTML or XML.
func IsMarkup(content []byte) bool { return markupStart.Match(content) }
