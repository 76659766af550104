package extract

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/rendex/rendex/crawl/dates"
	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

// mapper is a compiled [Mapping].
type mapper struct {
	Mapping
	name string
	// builtIn is nil for a field of the user's own.
	builtIn *builtInField
	pickers []*picker
	// rules are tried in order. They include the metadata of the field's own name.
	rules []mappingRule
	regex *regexp.Regexp
	dates dates.Reader
}

// compileFields returns the mappers of the fields that are declared, and of those that are only scraped.
func compileFields(fields map[string]Mapping, configurations []configuration) ([]*mapper, error) {
	var scraped []namedPicker
	for _, c := range configurations {
		scraped = append(scraped, c.allMetadata()...)
	}
	byName := map[string]*mapper{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		m, err := compileMapping(name, fields[name], scraped)
		if byName[strings.ToLower(name)] != nil {
			err = errSameName
		}
		if err != nil {
			return nil, underKey(name, err)
		}
		byName[strings.ToLower(name)] = m
	}
	for _, named := range scraped {
		if key := strings.ToLower(named.name); byName[key] == nil && isFieldName(named.name) {
			m, _ := compileMapping(named.name, Mapping{}, scraped) // only the name could be wrong
			m.rules, byName[key] = []mappingRule{ruleFor(named.name, OriginScraping)}, m
		}
	}
	return inOrderOfUse(byName)
}

func isFieldName(name string) bool {
	const longest = 100
	return name != "" && len(name) <= longest && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("_-.", r)
	})
}

func ruleFor(name string, origins ...Origin) mappingRule {
	return mappingRule{text: []string{"", ""}, placeholders: []placeholder{{name, origins}}}
}

func compileMapping(name string, written Mapping, scraped []namedPicker) (m *mapper, err error) {
	if !isFieldName(name) {
		return nil, errors.New("this cannot name a field: use up to 100 letters, digits, _, - and dots, as in list_price")
	}
	m = &mapper{Mapping: written, name: name, builtIn: builtInNamed(name)}
	if m.pickers, err = compileEach("selector", written.Selector, compileFieldPicker); err != nil {
		return nil, err
	}
	if err := m.compileRules(); err != nil {
		return nil, err
	}
	pickers := slices.Clone(m.pickers)
	for _, named := range scraped {
		if strings.EqualFold(named.name, name) {
			pickers = append(pickers, named.picker)
		}
	}
	if m.builtIn != nil {
		m.name, m.URL = m.builtIn.name, m.URL || m.builtIn.isURL
	}
	if m.Boolean && len(m.pickers) == 0 {
		return nil, underKey("boolean", errors.New("it tells whether a selector matches: add one, or write type: boolean"))
	}
	for _, p := range m.pickers {
		p.Boolean = p.Boolean || m.Boolean
	}
	for _, p := range pickers {
		p.URL = p.URL || m.URL && m.Regex == "" && m.Split == ""
	}
	return m, m.compileConversion(len(pickers) > 0 && !slices.ContainsFunc(pickers, func(p *picker) bool { return !p.Boolean }))
}

// leadingElement captures the element's name that CSS begins with, unless it is a custom one.
var leadingElement = regexp.MustCompile(`^([A-Za-z]\w*)(?:$|[ .])`)

// compileFieldPicker refuses what is most likely a fixed text or the name of some metadata.
func compileFieldPicker(s Selector) (*picker, error) {
	path := strings.TrimSpace(s.Path)
	if name := leadingElement.FindStringSubmatch(path); name != nil && atom.Lookup([]byte(strings.ToLower(name[1]))) == 0 {
		return nil, fmt.Errorf(`HTML has no element %.60s: write "%%[%.60s]" for metadata, {value: %.60[2]s} for fixed text, `+
			`or css: before the selector`, name[1], plain.OneLine(path))
	}
	return compilePicker(s)
}

func (m *mapper) compileRules() (err error) {
	if m.rules, err = compileEach("value", m.Value, parseRule); err != nil {
		return err
	}
	literal := slices.IndexFunc(m.rules, func(rule mappingRule) bool { return len(rule.placeholders) == 0 })
	if literal >= 0 && literal < len(m.rules)-1 {
		return underKey("value", underStep(Step{Index: literal}, fmt.Errorf(
			"%.60q is fixed text, so the rules after it would never apply: put it last, or under selector if it is one", m.Value[literal])))
	}
	switch own := ruleFor(m.name, OriginScraping); {
	case len(m.pickers) > 0:
		m.rules = slices.Insert(m.rules, 0, own)
	case len(m.rules) == 0:
		m.rules = []mappingRule{ruleFor(m.name)}
	case literal >= 0:
		m.rules = slices.Insert(m.rules, literal, own)
	default:
		m.rules = append(m.rules, own)
	}
	return nil
}

func (m *mapper) compileConversion(allBoolean bool) (err error) {
	usual := TypeText
	if m.builtIn != nil {
		usual = m.builtIn.kind
	} else if allBoolean {
		usual = TypeBoolean
	}
	m.Type = cmp.Or(FieldType(strings.ToLower(strings.TrimSpace(string(m.Type)))), usual)
	switch {
	case !slices.Contains([]FieldType{TypeText, TypeNumber, TypeDate, TypeBoolean}, m.Type):
		return underKey("type", fmt.Errorf("%.40q is unknown: use text, number, date or boolean", m.Type))
	case m.builtIn != nil && m.Type != usual:
		return underKey("type", fmt.Errorf("this built-in field is always %s: leave out the type, or use another name", usual))
	case m.URL && m.Type != TypeText:
		return underKey("url", fmt.Errorf("a %s is no URL: leave this out", m.Type))
	case m.Decimal != "" && (m.Type != TypeNumber || m.Decimal != "." && m.Decimal != ","):
		return underKey("decimal", errors.New(`it must be "." or ",", and needs type: number`))
	case m.DateFormat != "" && m.Type != TypeDate:
		return underKey("date_format", errors.New("it has no effect here: add type: date"))
	}
	if m.dates, err = dates.NewReader(m.DateFormat); err != nil {
		return underKey("date_format", err)
	}
	if m.Regex != "" {
		if m.regex, err = regexp.Compile(m.Regex); err != nil {
			return underKey("regex", err)
		}
	}
	for _, rule := range m.rules {
		if len(rule.placeholders) == 0 && m.builtIn == nil {
			if _, err := m.convert(rule.text[0], valueContext{}); err != nil {
				return underKey("value", err)
			}
		}
	}
	return nil
}

// inOrderOfUse puts each mapper after those that its rules refer to. The language comes first, as numbers depend on it.
func inOrderOfUse(byName map[string]*mapper) (ordered []*mapper, err error) {
	started := map[*mapper]bool{}
	var place func(m *mapper) error
	place = func(m *mapper) error {
		if m == nil || slices.Contains(ordered, m) {
			return nil
		}
		if started[m] {
			return underKey(m.name, errors.New("it depends on its own value: remove a :mapping from its rules"))
		}
		started[m] = true
		for _, rule := range m.rules {
			for _, p := range rule.placeholders {
				if !p.isField() {
					continue
				}
				other := byName[strings.ToLower(p.name)]
				if other == nil && builtInNamed(p.name) == nil {
					return underKey(m.name, fmt.Errorf("no field is named %.60q: remove the :mapping to refer to metadata", p.name))
				}
				if err := place(other); err != nil {
					return err
				}
			}
		}
		ordered = append(ordered, m)
		return nil
	}
	for _, name := range slices.Insert(slices.Sorted(maps.Keys(byName)), 0, "language") {
		if err := place(byName[name]); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}
