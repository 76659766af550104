package loginseq

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

// entry is a value for a field. A code that has a box for each digit goes to boxes.
type entry struct {
	field *control
	boxes []*control
	value string
}

// entries returns what to put in the screen's fields, in reading order. login_parameters apply to the first screen.
func (a *attempt) entries(s *screen) ([]entry, error) {
	var entries []entry
	opts, f := a.login.opts, s.findForm()
	if a.isAtFirstForm() {
		for _, name := range slices.Sorted(maps.Keys(opts.Parameters)) {
			fields := s.where(func(c *control) bool { return c.attr("name") == name })
			if len(fields) == 0 {
				a.announce("find [name=" + name + "]")
				return nil, errors.New("login_parameters names a field that the form lacks")
			}
			// Of several radio buttons, the value names one.
			at := slices.IndexFunc(fields, func(c *control) bool { return c.attr("value") == opts.Parameters[name] })
			entries = append(entries, entry{field: fields[max(at, 0)], value: opts.Parameters[name]})
		}
	}
	add := func(field *control, value string) {
		if field != nil && !slices.ContainsFunc(entries, func(e entry) bool { return e.field == field || e.value == value }) {
			entries = append(entries, entry{field: field, value: value})
		}
	}
	add(f.username, UsernameValue)
	add(f.password, PasswordValue)
	// A code field beside the password is often one that only some users need.
	if len(f.code) > 0 && (f.password == nil || opts.TOTPSecret != "") {
		add(f.code[0], CodeValue)
		entries[len(entries)-1].boxes = f.code
	}
	if f.password != nil {
		for _, box := range s.where(func(c *control) bool { return c.form == f.password.form && c.mustBeTicked() }) {
			if !slices.ContainsFunc(entries, func(e entry) bool { return e.field == box }) {
				entries = append(entries, entry{field: box, value: cmp.Or(box.attr("value"), "on")})
			}
		}
	}
	if len(entries) == 0 {
		return nil, errors.New("the form that login_form names has no field for a login: name them in login_parameters")
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return slices.Index(s.controls, a.field) - slices.Index(s.controls, b.field) })
	return entries, nil
}

// fill fills in the screen's form, and returns the last field.
func (a *attempt) fill(ctx context.Context, s *screen) (last *control, err error) {
	entries, err := a.entries(s)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		a.announce("fill " + e.field.String() + describeValue(e.value))
		origin, err := a.page.origin(ctx, e.field)
		if err != nil {
			return nil, err
		}
		value, err := a.release(ctx, e.value, origin, e.field.kind == "password")
		if err != nil {
			return nil, err
		}
		fields, values := []*control{e.field}, []string{value}
		if len(e.boxes) > 1 {
			fields, values = e.boxes[:min(len(e.boxes), len(value))], strings.Split(value, "")
		}
		for i, field := range fields {
			if err := a.page.fill(ctx, field, values[i]); err != nil {
				return nil, err
			}
			last = field
		}
	}
	return last, nil
}

func (a *attempt) notePassword() {
	a.sentPassword, a.cookiesBefore = true, a.session.Snapshot().Cookies
}

func describeValue(value string) string {
	return map[string]string{UsernameValue: " with the username", PasswordValue: " with the password", CodeValue: " with a one-time code"}[value]
}

// release returns the text that a value stands for, if it may be typed on a page of that origin. It notes a credential
// as sent.
func (a *attempt) release(ctx context.Context, value, origin string, intoPasswordField bool) (string, error) {
	l := a.login
	if (describeValue(value) != "" || intoPasswordField) && !l.owns(origin) {
		return "", notAllowed(origin)
	}
	if describeValue(value) != "" {
		a.guard.exchanges.forget()
	}
	switch value {
	case UsernameValue:
		if l.opts.Username == "" {
			return "", errors.New("the site asks for a username: give it with --username")
		}
		a.sentUsername = true
		return l.opts.Username, nil
	case PasswordValue:
		if l.opts.Password == "" {
			return "", errors.New("the site asks for a password: put it in RENDEX_PASSWORD")
		}
		a.notePassword()
		return l.opts.Password, nil
	case CodeValue:
		codes, err := newCodes(l.opts.TOTPSecret)
		if err != nil {
			return "", errors.New("the site asks for a one-time code: put the key of the authenticator app in RENDEX_TOTP_SECRET, " +
				"or use rendex login --manual")
		}
		code, period, err := codes.next(ctx, l.session.Memory().LastCodeStep)
		if err == nil {
			a.sentCode = true
			l.remember(func(m *Memory) { m.LastCodeStep = period })
		}
		return code, err
	}
	if intoPasswordField {
		a.guard.add(value)
		a.notePassword()
	}
	return value, nil
}
