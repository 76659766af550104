package document

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"
)

func (c *conversion) readCompound(content []byte) error {
	file := openCompound(content)
	format, name := file.mainStream()
	switch {
	case file.has("EncryptedPackage"):
		return encrypted()
	case format == "" || !file.isWhole(name):
		return errors.New("its main stream is missing or incomplete")
	case isEncrypted(file, format, file.stream(name)):
		return encrypted()
	}
	c.content.Properties = file.properties()
	switch format {
	case "doc":
		return c.readDOC(content)
	case "xls":
		return c.readXLS(content)
	}
	return c.readPPT(file.stream(name), file.stream("Current User"))
}

func isEncrypted(file compound, format string, main raw) bool {
	const wordFlag, passwordRecord, presentationToken = 0x0100, 0x002f, 0xf3d1c4df
	switch format {
	case "doc":
		return main.u16(10)&wordFlag != 0
	case "xls":
		second := main.from(4 + main.u16(2))
		return second.u16(0) == passwordRecord || second.from(4+second.u16(2)).u16(0) == passwordRecord
	}
	return file.stream("Current User").number(12, 4) == presentationToken
}

// fieldCode matches the instruction of a link, a cross-reference or a counter, which catdoc prints before the field's words.
var fieldCode = regexp.MustCompile(`\b(?:HYPERLINK\s+"[^"]+"|HYPERLINK\s+\\l\s+"[^"]+"|(?:PAGE|NOTE)?REF\s+_\w+|SEQ\s+\S+\s+\\\*\s+\w+)` +
	`(?:\s+\\(?:[lot]\s+"[^"]*"|\*\s+\w+|[a-z]\b))*`)

func (c *conversion) readDOC(content []byte) error {
	text, err := c.run(catdoc(), content, "-d", "utf-8", "-w", inputFile)
	for line := range strings.Lines(string(text)) {
		c.out.within("p", func() {
			for _, field := range hyperlinkField.FindAllString(line, -1) {
				c.out.bareLink(fieldLink(field))
			}
			c.out.text(fieldCode.ReplaceAllString(line, ""))
		})
	}
	return err
}

func (c *conversion) readXLS(content []byte) error {
	text, err := c.run(xls2csv(), content, "-d", "utf-8", "-f", "%Y-%m-%d", inputFile)
	for sheet := range bytes.SplitSeq(text, []byte("\f")) {
		rows := csv.NewReader(bytes.NewReader(sheet))
		rows.FieldsPerRecord, rows.LazyQuotes, rows.ReuseRecord = -1, true, true
		c.out.within("table", func() {
			for row, end := rows.Read(); !errors.Is(end, io.EOF) && !c.out.full; row, end = rows.Read() {
				c.out.within("tr", func() {
					for _, cell := range row {
						c.out.block("td", cell)
					}
				})
			}
		})
	}
	return err
}
