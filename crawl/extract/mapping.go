package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
	"github.com/rendex/rendex/crawl/scope"
)

// builtInField is a field that Document has a member for.
type builtInField struct {
	name  string
	kind  FieldType
	isURL bool
	// own tells that an item never takes the field from its page.
	own bool
	get func(*Document) []string
	set func(*Document, []string)
}

var builtInFields = []builtInField{
	textMember(builtInField{name: "title", own: true}, func(d *Document) *string { return &d.Title }),
	textMember(builtInField{name: "description", own: true}, func(d *Document) *string { return &d.Description }),
	{
		name: "author", kind: TypeText,
		get: func(d *Document) []string { return listOfOne(d.Author) },
		set: func(d *Document, values []string) { d.Author = plain.OneLine(strings.Join(values, ", ")) },
	},
	{
		name: "date", kind: TypeDate,
		get: func(d *Document) []string {
			if d.Date.IsZero() {
				return nil
			}
			return []string{d.Date.Format(time.RFC3339)}
		},
		set: func(d *Document, values []string) { d.Date, _ = time.Parse(time.RFC3339, values[0]) },
	},
	textMember(builtInField{name: "language"}, func(d *Document) *string { return &d.Language }),
	textMember(builtInField{name: "file_type"}, func(d *Document) *string { return &d.FileType }),
	textMember(builtInField{name: "group"}, func(d *Document) *string { return &d.Group }),
	textMember(builtInField{name: "click_url", isURL: true, own: true}, func(d *Document) *string { return &d.ClickURL }),
	textMember(builtInField{name: "thumbnail", isURL: true, own: true}, func(d *Document) *string { return &d.Thumbnail }),
	{
		name: "images", kind: TypeText, isURL: true, own: true,
		get: func(d *Document) []string { return d.Images },
		set: func(d *Document, values []string) { d.Images = values },
	},
}

// textMember completes a field that keeps its first value in a string.
func textMember(field builtInField, member func(*Document) *string) builtInField {
	field.kind = TypeText
	field.get = func(d *Document) []string { return listOfOne(*member(d)) }
	field.set = func(d *Document, values []string) { *member(d) = plain.OneLine(values[0]) }
	return field
}

func listOfOne(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

func builtInNamed(name string) *builtInField {
	if i := slices.IndexFunc(builtInFields, func(f builtInField) bool { return strings.EqualFold(f.name, name) }); i >= 0 {
		return &builtInFields[i]
	}
	return nil
}

// mapFields fills a document's fields. For an item, inherited is its page's metadata.
func (s *scrape) mapFields(d *Document, found, inherited *sourcedValues) {
	for _, m := range s.reader.mappers {
		lookUp := func(p placeholder) *Sourced {
			if p.isField() {
				return d.fieldAsMetadata(p.name)
			}
			own := found.lookUp(p.name, p.origins...)
			if own != nil || inherited == nil || m.builtIn != nil && m.builtIn.own {
				return own
			}
			return inherited.forItems(p)
		}
		for _, rule := range m.rules {
			written, used := rule.apply(s, lookUp)
			if values := s.convertAll(m, written, used, d.Language); len(values) > 0 {
				m.store(d, values, used, found)
				break
			}
		}
	}
	d.Title, d.Author = plain.Clip(d.Title, maxTitle), plain.Clip(d.Author, maxTitle)
	slices.SortFunc(d.Fields, func(a, b Field) int { return cmp.Compare(a.Name, b.Name) })
	if len(s.reader.mappers) > 0 {
		d.Images = slices.DeleteFunc(slices.Clone(d.Images), func(image string) bool { return image == d.Thumbnail })
	}
}

func (d *Document) fieldAsMetadata(name string) *Sourced {
	var values []string
	if field := builtInNamed(name); field != nil {
		values = field.get(d)
	} else if i := slices.IndexFunc(d.Fields, func(f Field) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		values = d.Fields[i].Values
	}
	if len(values) == 0 {
		return nil
	}
	return &Sourced{Origin: originMapping, Values: values}
}

func (m *mapper) store(d *Document, values []string, used []*Sourced, found *sourcedValues) {
	if m.builtIn == nil {
		d.Fields = append(d.Fields, Field{Name: m.name, Type: m.Type, Values: values})
	} else {
		m.builtIn.set(d, values)
		for _, replaced := range found.all {
			replaced.Fields = slices.DeleteFunc(replaced.Fields, func(name string) bool { return name == m.name })
		}
	}
	for _, source := range used {
		if !slices.Contains(source.Fields, m.name) {
			source.Fields = append(source.Fields, m.name)
		}
	}
}

// valueContext is what helps to read a value.
type valueContext struct {
	language string
	// forPrograms is set for a value from a tag, JSON-LD or a sitemap, where a point is always the decimal one.
	forPrograms bool
	// base is set if the value must be a URL.
	base *scope.Base
}

// convertAll returns the values of a field, and reports those that cannot be read.
func (s *scrape) convertAll(m *mapper, written []string, used []*Sourced, language string) (values []string) {
	at := valueContext{language: language, forPrograms: !slices.ContainsFunc(used, func(source *Sourced) bool {
		return source.Origin == OriginScraping
	})}
	if m.URL {
		at.base = s.baseAt(nil)
	}
	seen := map[string]bool{}
	for _, whole := range written {
		for _, piece := range m.pieces(whole) {
			switch value, err := m.convert(piece, at); {
			case err != nil:
				s.problem("field %s: %v", m.name, err)
			case m.Single:
				return []string{value}
			case len(values) == maxFieldValues:
				s.problem("field %s has over %d values, and the rest are left out", m.name, maxFieldValues)
				return values
			case !seen[value], s.reader.opts.KeepRepeats && m.builtIn == nil:
				values, seen[value] = append(values, value), true
			}
		}
	}
	return values
}

// pieces applies Split and Regex, and drops what is empty.
func (m *mapper) pieces(value string) []string {
	pieces := []string{value}
	if m.Split != "" {
		pieces = strings.Split(value, m.Split)
	}
	for i, piece := range pieces {
		if m.regex != nil {
			match := m.regex.FindStringSubmatch(piece)
			if piece = ""; match != nil {
				piece = match[min(1, len(match)-1)]
			}
		}
		pieces[i] = strings.TrimSpace(piece)
	}
	return slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" })
}

// convert spells a value as the field's type asks.
func (m *mapper) convert(value string, at valueContext) (string, error) {
	switch {
	case m.Type == TypeNumber:
		return readNumber(value, m.Decimal, at)
	case m.Type == TypeDate:
		if date, ok := m.dates.Find(value); ok {
			return date.Format(time.RFC3339), nil
		}
		return "", fmt.Errorf("%.60q is not one date beyond doubt: set date_format or regex", value)
	case m.Type == TypeBoolean:
		switch strings.ToLower(value) {
		case "true", "yes", "on", "1":
			return "true", nil
		case "false", "no", "off", "0":
			return "false", nil
		}
		return "", fmt.Errorf("%.60q is neither true nor false: use a selector with boolean: true", value)
	case at.base != nil:
		if url, err := at.base.Resolve(value); err == nil {
			return url, nil
		}
		return "", fmt.Errorf("%.60q is no web URL", value)
	case m.name == "language":
		if tag := declaredLanguage(value); tag != "" {
			return tag, nil
		}
		return "", fmt.Errorf("%.60q is no language tag, such as de or pt-BR", value)
	case m.name == "file_type":
		return strings.ToLower(value), nil
	}
	return value, nil
}
