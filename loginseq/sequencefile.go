package loginseq

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Sequence is a login sequence that was read from a file.
type Sequence struct {
	Steps []Step
	// If is what the page that the login lands on must meet. On any other page the standard login runs.
	If Condition
}

// ReadStepsFile returns the sequence in StepsFile.
func (o Options) ReadStepsFile() (Sequence, error) {
	data, err := os.ReadFile(o.StepsFile)
	if err != nil {
		return Sequence{}, err
	}
	return ParseSequence(data)
}

// ParseSequence reads a Coveo login sequence or a recording from Chrome's Recorder, which it tells apart by content.
// The username, password and one-time code in either become [UsernameValue], [PasswordValue] and [CodeValue]. Every
// step is valid, and an error never quotes a value.
func ParseSequence(data []byte) (Sequence, error) {
	text, err := decodeText(data)
	if err != nil {
		return Sequence{}, err
	}
	if !utf8.ValidString(text) { // package json would replace the letters, in selectors and values too
		return Sequence{}, errors.New("it is not UTF-8 text: save it as UTF-8")
	}
	// Coveo's API holds a sequence as a string.
	var inner string
	if json.Unmarshal([]byte(text), &inner) == nil {
		text = inner
	}
	var outline struct {
		Steps []struct{ Type, Actions json.RawMessage }
	}
	if err := json.Unmarshal([]byte(text), &outline); err != nil {
		return Sequence{}, explainJSON(text, err)
	}

	var sequence Sequence
	switch {
	case len(outline.Steps) == 0:
		return sequence, errors.New(`it has no "steps": export a Coveo login sequence, or a Chrome recording as JSON`)
	case outline.Steps[0].Type != nil && outline.Steps[0].Actions == nil:
		sequence, err = parseRecording(text)
	default:
		sequence, err = parseCoveo(text)
	}
	if err == nil && len(sequence.Steps) == 0 {
		err = errors.New("none of its steps does anything: record or export the whole login")
	}
	return sequence, err
}

func decodeText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text), err
}

// explainJSON rewords a failure to decode text, since package json may quote a part of a secret.
func explainJSON(text string, err error) error {
	line := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: correct it, or export the file again as JSON", line(syntax.Offset))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the file"
		if mismatch.Field != "" {
			what = mismatch.Field
		}
		kind, _, _ := strings.Cut(mismatch.Value, " ")
		return fmt.Errorf("line %d: %s cannot be a JSON %s: correct it, or export the file again", line(mismatch.Offset), what, kind)
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok { // package json has no type for this
		return fmt.Errorf("the key %.60s is not known: remove it, or write the login as login_steps", key)
	}
	return err
}

// milliseconds is a time as both formats write it.
type milliseconds int32

func (m milliseconds) duration() time.Duration { return time.Duration(m) * time.Millisecond }

// appendValid appends the steps if each is valid.
func appendValid(steps []Step, more ...Step) ([]Step, error) {
	for _, step := range more {
		if err := step.Validate(); err != nil {
			return nil, err
		}
	}
	return append(steps, more...), nil
}
