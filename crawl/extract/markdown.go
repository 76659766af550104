package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

// maxSpannedColumns is the width up to which a table is filled in where a cell covers several.
const maxSpannedColumns = 100

// Markdown converts a [Document.HTML] to GitHub's Markdown. Whatever the markup, what is text there stays text: the
// result has no raw HTML, and only http and https links.
func Markdown(markup string) (string, error) {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return "", fmt.Errorf("converting to Markdown: %w", err)
	}
	return strings.Join(markdownBlocks(root, textStyle{}), "\n\n"), nil
}

// markdownWriter gathers runs of text into blocks. Markdown cannot style a block, so each run carries its own style.
type markdownWriter struct {
	blocks []string
	runs   []textRun
	// flat is set for a heading or a cell, which can hold no blocks.
	flat bool
}

func markdownBlocks(n *html.Node, style textStyle) []string {
	var m markdownWriter
	m.children(n, style)
	m.endParagraph()
	return m.blocks
}

func markdownLine(n *html.Node, style textStyle) string {
	m := markdownWriter{flat: true}
	m.children(n, style)
	return spellLine(m.runs)
}

func (m *markdownWriter) children(n *html.Node, style textStyle) {
	for child := range n.ChildNodes() {
		m.node(child, style)
	}
}

func (m *markdownWriter) node(n *html.Node, style textStyle) {
	if n.Type == html.TextNode {
		m.runs = append(m.runs, textRun{text: n.Data, style: style})
	} else if n.Type == html.ElementNode && !isUnread(n, true) {
		m.element(n, style)
	}
}

func (m *markdownWriter) element(n *html.Node, style textStyle) {
	switch n.Data {
	case "b", "strong", "dt":
		style.bold = true
	case "i", "em":
		style.italic = true
	case "del":
		style.struck = true
	case "code", "pre":
		style.code = true
	case "a":
		href, _ := attr(n, "href")
		style.link = destination(href)
	case "img":
		source, _ := attr(n, "src")
		alt, _ := attr(n, "alt")
		m.runs = append(m.runs, textRun{text: alt, image: destination(source), style: textStyle{link: style.link}})
	}
	switch isBlock := gapAround(n) == plain.LineGap || n.Data == "td" || n.Data == "th"; {
	case !isBlock:
		m.children(n, style)
	case m.flat:
		m.runs = append(m.runs, textRun{text: " "})
		m.children(n, style)
		m.runs = append(m.runs, textRun{text: " "})
	case n.Data == "br":
		m.runs = append(m.runs, textRun{lineBreak: true})
	default:
		m.endParagraph()
		m.block(n, style)
		m.endParagraph()
	}
}

func (m *markdownWriter) endParagraph() {
	m.add("", spell(m.runs))
	m.runs = m.runs[:0]
}

func (m *markdownWriter) add(marker, block string) {
	if block != "" {
		m.blocks = append(m.blocks, marker+block)
	}
}

func (m *markdownWriter) block(n *html.Node, style textStyle) {
	switch n.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		// A heading's last marks would be taken to close it.
		line := markdownLine(n, style)
		if rest := strings.TrimRight(line, "#"); rest != line && (rest == "" || strings.HasSuffix(rest, " ")) {
			line = rest + `\` + line[len(rest):]
		}
		m.add(strings.Repeat("#", int(n.Data[1]-'0'))+" ", line)
	case "hr":
		m.add("", "***")
	case "pre":
		var code plain.Builder
		if code.WriteVerbatim(rawText(n)); code.String() != "" {
			fence := fenceFor(code.String(), 3)
			m.add(fence+codeLanguage(n)+"\n", code.String()+"\n"+fence)
		}
	case "blockquote":
		m.add("> ", indent(strings.Join(markdownBlocks(n, style), "\n\n"), "> "))
	case "ul", "ol":
		m.add("", markdownList(n, style))
	case "table":
		if isLayout(n) {
			m.children(n, style)
		} else {
			m.table(n, style)
		}
	default:
		m.children(n, style)
	}
}

// indent puts a prefix before every line but the first.
func indent(text, prefix string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		if lines[i+1] = prefix + line; line == "" {
			lines[i+1] = strings.TrimSpace(prefix)
		}
	}
	return strings.Join(lines, "\n")
}

func markdownList(list *html.Node, style textStyle) string {
	var items []string
	for child := range list.ChildNodes() {
		// Whatever stands in a list is taken for an item.
		var m markdownWriter
		m.node(child, style)
		if m.endParagraph(); len(m.blocks) == 0 {
			continue
		}
		marker := "- "
		if list.Data == "ol" {
			marker = strconv.Itoa(min(max(numberAttr(list, "start"), 1), 1e6)+len(items)) + ". "
		}
		var item strings.Builder
		for i, block := range m.blocks {
			if i > 0 && !strings.HasPrefix(block, "- ") && !strings.HasPrefix(block, "1. ") {
				item.WriteByte('\n')
			}
			item.WriteString(block + "\n")
		}
		items = append(items, marker+indent(strings.TrimSuffix(item.String(), "\n"), strings.Repeat(" ", len(marker))))
	}
	return strings.Join(items, "\n")
}

// isLayout tells whether a table only arranges blocks: it holds headings or tables, or is one row around some code.
func isLayout(table *html.Node) bool {
	rows, code := 0, false
	for n := range table.Descendants() {
		if n.Type != html.ElementNode {
			continue
		}
		switch n.Data {
		case "table", "h1", "h2", "h3":
			return true
		case "tr":
			rows++
		case "pre":
			code = true
		}
	}
	return rows == 0 || rows == 1 && code
}

// table writes a table whose first row is its header, since Markdown has none without one.
func (m *markdownWriter) table(table *html.Node, style textStyle) {
	var (
		rows  [][]string
		width int
		// coveredUntil holds, for each column, the first row that no cell above covers.
		coveredUntil [maxSpannedColumns]int
	)
	for n := range table.Descendants() {
		if n.Type != html.ElementNode {
			continue
		}
		switch last := len(rows) - 1; {
		case n.Data == "caption":
			m.add("", escapeLineStart(markdownLine(n, style)))
		case n.Data == "tr":
			rows = append(rows, nil)
		case (n.Data == "td" || n.Data == "th") && last >= 0:
			row := rows[last]
			for len(row) < maxSpannedColumns && coveredUntil[len(row)] > last {
				row = append(row, "")
			}
			first, cellStyle := len(row), style
			cellStyle.inCell = true
			row = append(row, markdownLine(n, cellStyle))
			for column := first; column < min(first+max(numberAttr(n, "colspan"), 1), maxSpannedColumns); column++ {
				if coveredUntil[column] = last + numberAttr(n, "rowspan"); column > first {
					row = append(row, "")
				}
			}
			rows[last], width = row, max(width, len(row))
		}
	}
	rows = slices.DeleteFunc(rows, func(row []string) bool { return cmp.Or(row...) == "" })
	if len(rows) == 0 {
		return
	}
	rows[0] = append(rows[0], make([]string, width-len(rows[0]))...)
	var lines []string
	for _, row := range slices.Insert(rows, 1, slices.Repeat([]string{"---"}, width)) {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	m.add("", strings.Join(lines, "\n"))
}
