package coveo

import (
	"fmt"
	"slices"

	"github.com/rendex/rendex/loginseq"
)

// sequence tells whether the login has steps afterwards. Without them, the form is looked for, as Coveo does too.
func (c *conversion) sequence(f *form) bool {
	var outline struct{ Steps []text }
	if f.CustomLoginSequence.isEmpty() || decode(string(f.CustomLoginSequence), &outline) == nil && len(outline.Steps) == 0 {
		return false
	}
	sequence, err := loginseq.ParseSequence([]byte(f.CustomLoginSequence))
	c.loginNeedsChrome = true
	if !c.accepts("the login sequence", err) {
		return false
	}
	steps := flatten(sequence.Steps)
	// If no step types the source's password, one of the texts must be it.
	allSecret := f.sensitive || !slices.ContainsFunc(steps, func(s *loginseq.Step) bool {
		return s.Value == loginseq.PasswordValue && !s.Append
	})
	c.condition(sequence.If)
	for _, step := range steps {
		c.condition(step.If)
		if step.Append { // which is how a text is told from a credential
			c.typed(step, allSecret)
		}
	}
	c.source.Login.Steps, c.source.Login.StepsIf = withoutNeedlessClearing(sequence.Steps), sequence.If
	return true
}

// flatten returns the steps with the members of their groups.
func flatten(steps []loginseq.Step) (all []*loginseq.Step) {
	for i := range steps {
		all = append(append(all, &steps[i]), flatten(steps[i].Steps)...)
	}
	return all
}

// condition takes the secrets out of a condition's URLs, and trusts their origins, where Coveo typed the password.
func (c *conversion) condition(condition loginseq.Condition) {
	for i, pattern := range condition.URL {
		condition.URL[i] = withoutSecrets(pattern, "*")
		c.trust(pattern)
	}
}

// typed respells the text that a step types.
func (c *conversion) typed(step *loginseq.Step, secret bool) {
	if step.Value != "" && step.Value == c.password {
		step.Value, step.Append = loginseq.PasswordValue, false
		return
	}
	if standsForCredential(step.Value) { // in two parts, it stays text
		first, second := *step, *step
		first.Value, second.Value = step.Value[:1], step.Value[1:]
		*step = loginseq.Step{Steps: []loginseq.Step{first, second}}
		return
	}
	field := fmt.Sprintf("%.60s", step.Fill[0])
	step.Value = c.plainOrVariable(step.Value, secret || secretField.MatchString(string(step.Fill[0])),
		"login text", "what the login sequence types into "+field)
}

// withoutNeedlessClearing drops each step that empties a field which the next step empties again.
func withoutNeedlessClearing(steps []loginseq.Step) (kept []loginseq.Step) {
	for i, step := range steps {
		step.Steps = withoutNeedlessClearing(step.Steps)
		clears := step.Fill != nil && step.Value == "" && !step.Append
		if !clears || i+1 == len(steps) || steps[i+1].Append || !slices.Equal(steps[i+1].Fill, step.Fill) {
			kept = append(kept, step)
		}
	}
	return kept
}
