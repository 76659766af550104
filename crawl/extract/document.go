package extract

// Document is the searchable content of one page.
type Document struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	// Language is the declared BCP 47 tag, if any.
	Language string `json:"language,omitempty"`
	// Text is the content in reading order, one block a line.
	Text     string    `json:"text"`
	Headings []Heading `json:"headings,omitempty"`
}

// Heading is the start of a section.
type Heading struct {
	Level int    `json:"level"`
	Text  string `json:"text"`
	// Anchor is the fragment that leads to the section, if it has one.
	Anchor string `json:"anchor,omitempty"`
	// Offset is the heading's position in Document.Text, in bytes.
	Offset int `json:"offset"`
}
