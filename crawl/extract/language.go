package extract

import (
	"strings"

	"github.com/abadojack/whatlanggo"
	"golang.org/x/text/language"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

// Detection reads up to sampleSize bytes of the longer lines in the first sampledText bytes, and needs minSample.
const (
	sampledText = 8 << 10
	sampleSize  = 1000
	minSample   = 60
)

// declaredLanguage returns the first usable value as a BCP 47 tag, or "". Of a list it takes the first entry.
func declaredLanguage(values ...string) string {
	for _, value := range values {
		value, _, _ = strings.Cut(value, ",")
		if value = strings.TrimSpace(value); value == "" {
			continue
		}
		if tag, err := language.Raw.Parse(value); err == nil && !tag.IsRoot() {
			return tag.String()
		}
	}
	return ""
}

// detectLanguage returns the language of a text if that is beyond doubt, and otherwise "".
func detectLanguage(text string) string {
	var sample strings.Builder
	for line := range strings.Lines(text[:min(len(text), sampledText)]) {
		// Short and indented lines are labels and code.
		if len(line) >= minSample && line[0] > ' ' && sample.Len() < sampleSize {
			sample.WriteString(plain.Clip(line, sampleSize-sample.Len()))
		}
	}
	switch {
	case sample.Len() < minSample:
		return ""
	case isPlainlyEnglish(sample.String()):
		return "en"
	}
	if found := whatlanggo.Detect(sample.String()); found.IsReliable() {
		return declaredLanguage(found.Lang.Iso6391())
	}
	return ""
}

// isPlainlyEnglish spares the commonest case a detector that costs several times as much as reading the page. It
// counts the function words that English shares with no other widely written language.
func isPlainlyEnglish(sample string) bool {
	words, english := 0, 0
	for word := range strings.FieldsSeq(sample) {
		words++
		switch word {
		case "the", "The", "and", "that", "this", "This", "with", "from", "which", "are", "be", "not", "or", "it", "can", "you", "when", "if",
			"used", "only", "other", "than", "must", "should", "would", "its", "their", "they", "there", "these", "each", "any", "your":
			english++
		}
	}
	// Scripts that have no spaces make long words.
	return english >= 3 && english*10 >= words && len(sample) < 10*words
}
