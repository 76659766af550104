package selector

import "strings"

// maskQuotes returns text with an underscore for each byte in quotes, so that punctuation can be found by position.
// A backslash does the same to the next byte if escapes is set.
func maskQuotes(text string, escapes bool) string {
	masked := []byte(text)
	var quote byte
	for i := 0; i < len(masked); i++ {
		switch c := masked[i]; {
		case c == '\\' && escapes && i+1 < len(masked):
			masked[i], masked[i+1] = '_', '_'
			i++
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		case quote != 0:
			masked[i] = '_'
		}
	}
	return string(masked)
}

// maskBrackets is [maskQuotes], and also masks what stands within parentheses and square brackets.
func maskBrackets(text string, escapes bool) string {
	masked, depth := []byte(maskQuotes(text, escapes)), 0
	for i, c := range masked {
		if c == ')' || c == ']' {
			depth--
		}
		if depth > 0 {
			masked[i] = '_'
		}
		if c == '(' || c == '[' {
			depth++
		}
	}
	return string(masked)
}

// splitOutsideBrackets cuts text at each separator that [maskBrackets] leaves, and trims the parts.
func splitOutsideBrackets(text string, separator byte, escapes bool) (parts []string) {
	start := 0
	for i, c := range []byte(maskBrackets(text, escapes)) {
		if c == separator {
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}
