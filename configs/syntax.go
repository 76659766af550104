package configs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the size of the largest configuration file that is read, in bytes.
const MaxFileSize = 4 << 20

// readText returns a file's content. A byte order mark gives its encoding, and is left out.
func readText(path string) ([]byte, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), MaxFileSize+1))
	if len(text) > MaxFileSize {
		return nil, fmt.Errorf("%s is over %d MB", path, MaxFileSize>>20)
	}
	return text, err
}

// parseFile returns the content of a YAML file, or nil if it has none.
func parseFile(path string) (*yaml.Node, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w: name a readable YAML file with --config", err)
	}
	switch documents, err := parseDocuments(text); {
	case err != nil:
		return nil, explainSyntax(path, text, err)
	case len(documents) == 0:
		return nil, nil
	case len(documents) > 1:
		return nil, fmt.Errorf("%s:%d: a second document begins here: remove the ---", path, documents[1].Line)
	default:
		return documents[0].Content[0], nil
	}
}

// parseDocuments returns those that are not empty.
func parseDocuments(text []byte) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		document := &yaml.Node{}
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if !(value{node: document.Content[0]}).isEmpty() {
			documents = append(documents, document)
		}
	}
}

var parserPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// explainSyntax finds the line of a syntax error: the first up to which the text fails in that way. The parser's own
// number is often that of the list or map around it, or missing.
func explainSyntax(path string, text []byte, failure error) error {
	lines := slices.Collect(bytes.Lines(text))
	at := sort.Search(len(lines)-1, func(i int) bool {
		_, err := parseDocuments(bytes.Join(lines[:i+1], nil))
		return err != nil && err.Error() == failure.Error()
	})
	// A no-break space after a key makes a text of its line, which fails only where that runs into the next.
	if at > 0 && bytes.Contains(lines[at-1], []byte(":\u00a0")) {
		at--
	}
	problem := parserPrefix.ReplaceAllString(failure.Error(), "")
	if strings.Contains(problem, "anchor") {
		problem = "a value begins with *" // the parser quotes the value, which may be a password
	}
	return fmt.Errorf("%s:%d: not valid YAML (%s): %s", path, at+1, problem, syntaxAdvice(problem, string(lines[at])))
}

// syntaxAdvice never quotes the line, which may hold a secret.
func syntaxAdvice(problem, line string) string {
	content := strings.TrimLeft(line, " ")
	switch {
	case strings.Contains(problem, "UTF"), strings.Contains(problem, "control characters"):
		return "save the file as UTF-8 text"
	case strings.HasPrefix(content, "\t"):
		return "indent with spaces, not tabs"
	case strings.HasPrefix(content, "```"):
		return "remove the ``` around the text"
	case strings.Contains(line, "\u00a0"):
		return "replace the line's no-break spaces, which come from a web page or a word processor, with spaces"
	case strings.Contains(problem, "escape"), strings.Contains(problem, "hexdecimal"):
		return "put single quotes, not double ones, around a value that has a backslash"
	case strings.Contains(problem, "end of stream"), strings.Contains(problem, "expected ','"):
		return "close each quote and bracket, and put quotes around a value that has punctuation"
	}
	return "align the line with the keys that it belongs with, write it as key: value, and put quotes around a value that has punctuation"
}
