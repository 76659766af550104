package loginseq

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/rendex/rendex/render"
)

// The types below list every key of Coveo's format, so that any other is reported. Letter case is ignored.
type coveoSequence struct {
	Name string
	coveoCondition
	Steps []coveoStep
}

type coveoCondition struct {
	URL, URLContainsValue, PageContainsValue string
}

type coveoStep struct {
	Name string
	coveoCondition
	WaitDelayInMilliseconds milliseconds
	Actions                 []coveoAction
}

type coveoAction struct {
	Type, Value             string
	WaitDelayInMilliseconds milliseconds
	ElementIdentifier       coveoElement
}

type coveoElement struct {
	Identifier, Type, FindType string
}

func parseCoveo(text string) (Sequence, error) {
	var written coveoSequence
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&written); err != nil {
		return Sequence{}, explainJSON(text, err)
	}
	sequence := Sequence{If: written.condition()}
	for i, step := range written.Steps {
		steps, err := step.steps()
		if err != nil {
			return Sequence{}, fmt.Errorf("step %d: %w", i+1, err)
		}
		sequence.Steps = append(sequence.Steps, steps...)
	}
	return sequence, nil
}

func (c coveoCondition) condition() (condition Condition) {
	for _, pattern := range []string{c.URL, c.URLContainsValue} {
		if pattern != "" {
			condition.URL = append(condition.URL, pattern)
		}
	}
	if c.PageContainsValue != "" {
		condition.Text = []string{c.PageContainsValue}
	}
	return condition
}

// steps pauses before the condition is judged, as the pause is there to let the page arrive.
func (s coveoStep) steps() ([]Step, error) {
	var actions []Step
	for i, action := range s.Actions {
		step, err := action.step()
		if err == nil {
			step.Name = s.Name
			actions, err = appendValid(actions, append(pause(action.WaitDelayInMilliseconds), step)...)
		}
		if err != nil {
			return nil, fmt.Errorf("action %d: %w", i+1, err)
		}
	}
	if condition := s.condition(); !condition.IsZero() && len(actions) > 0 {
		actions = []Step{{Name: s.Name, If: condition, Steps: actions}}
	}
	return appendValid(nil, append(pause(s.WaitDelayInMilliseconds), actions...)...)
}

func pause(delay milliseconds) []Step {
	if delay == 0 {
		return nil
	}
	return []Step{{Wait: delay.duration()}}
}

func (a coveoAction) step() (Step, error) {
	element, err := a.ElementIdentifier.selectors()
	if err != nil {
		return Step{}, err
	}
	var step Step
	switch kind := strings.ToLower(a.Type); kind {
	case "presstab":
		return Step{Press: "Tab", In: element}, nil
	case "pressenter":
		return Step{Press: "Enter", In: element}, nil
	case "pressspace":
		return Step{Press: "Space", In: element}, nil
	case "presskey":
		if !render.IsKey(a.Value) {
			return Step{}, errors.New("its value names no key: use a name such as Enter, Tab or Escape, or one character")
		}
		return Step{Press: a.Value, In: element}, nil
	case "click", "javascriptclick":
		step = Step{Click: element, Force: kind == "javascriptclick"}
	case "submit":
		step = Step{Submit: element}
	case "clear":
		step = Step{Fill: element}
	case "sendkeys":
		if step, err = a.typing(element); err != nil {
			return Step{}, err
		}
	default:
		return Step{}, fmt.Errorf("the type %.40q is not known: use Click, JavaScriptClick, Clear, SendKeys, Submit, "+
			"PressTab, PressEnter, PressSpace or PressKey", a.Type)
	}
	if element == nil {
		return Step{}, fmt.Errorf("%s needs an elementIdentifier", a.Type)
	}
	return step, nil
}

// typing replaces the field's content with a credential, since one that is added to a remembered name is never right.
func (a coveoAction) typing(element []render.Selector) (Step, error) {
	switch strings.ToLower(a.ElementIdentifier.Type) {
	case "username":
		return Step{Fill: element, Value: UsernameValue}, nil
	case "password":
		return Step{Fill: element, Value: PasswordValue}, nil
	case "default", "":
		return Step{Fill: element, Value: a.Value, Append: true}, nil
	}
	return Step{}, fmt.Errorf("the element type %.40q is not known: use Default, Username or Password", a.ElementIdentifier.Type)
}

// selectors returns nil if no element is named.
func (e coveoElement) selectors() ([]render.Selector, error) {
	if e.Identifier == "" {
		return nil, nil
	}
	var selector string
	switch strings.ToLower(e.FindType) {
	case "id":
		selector = "[id=" + cssString(e.Identifier) + "]"
	case "name":
		selector = "[name=" + cssString(e.Identifier) + "]"
	case "classname":
		for class := range strings.FieldsSeq(e.Identifier) {
			selector += "[class~=" + cssString(class) + "]"
		}
	case "tagname", "cssselector":
		selector = e.Identifier
	case "xpath":
		selector = "xpath=" + e.Identifier
	default:
		return nil, fmt.Errorf("the findType %.40q is not known: use Id, Name, TagName, ClassName, CssSelector or XPath", e.FindType)
	}
	return []render.Selector{render.Selector(selector)}, nil
}

// cssString also escapes >, which could spell the separator of a [render.Selector].
func cssString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, ">", `\>`, "\n", `\a `, "\r", `\d `, "\f", `\c `).Replace(text) + `"`
}
