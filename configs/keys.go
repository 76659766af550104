package configs

import (
	"encoding"
	"reflect"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl"
)

// key is one setting of a struct.
type key struct {
	// name has a dot between a group and its member, as in viewport.width.
	name string
	// index leads to the field.
	index []int
	// secret tells that the field is tagged secret:"true", or holds one that is.
	secret bool
}

// keysOf lists the settings of a struct type, by its mapstructure tags.
func keysOf(t reflect.Type) []key {
	var keys []key
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("mapstructure"), ",")
		squashed := slices.Contains(strings.Split(options, ","), "squash")
		switch {
		case name == "-" || name == "" && !squashed:
		case field.Type.Kind() == reflect.Struct && !readsText(field.Type):
			for _, member := range keysOf(field.Type) {
				if !squashed {
					member.name = name + "." + member.name
				}
				keys = append(keys, key{member.name, slices.Concat(field.Index, member.index), member.secret})
			}
		default:
			keys = append(keys, key{name, field.Index, holdsSecret(field)})
		}
	}
	return keys
}

func readsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func namesOf(t reflect.Type) []string {
	var names []string
	for _, k := range keysOf(t) {
		names = append(names, k.name)
	}
	return names
}

// sourceKeys are what may be written in a source.
func sourceKeys() []string { return namesOf(reflect.TypeFor[crawl.Source]()) }

// topKeys are what may be written at the top level of the file.
func topKeys() []string {
	return slices.Concat([]string{"sources"}, namesOf(reflect.TypeFor[program]()), slices.DeleteFunc(sourceKeys(), isIdentity))
}

// isIdentity tells the keys that make a source what it is, and so have no default, variable or flag.
func isIdentity(name string) bool {
	return name == "name" || name == "urls" || name == "url_list_file" || name == "sitemaps"
}

// isSelector tells the keys, of a source or a login step, whose value is a CSS selector.
func isSelector(name string) bool {
	return slices.Contains([]string{"wait_for", "click", "selector", "fill", "select", "submit", "in"}, name[strings.LastIndex(name, ".")+1:])
}

// invitesReference tells the keys in which people try ${NAME}, although it is looked up only in secrets. In others, such
// as scripts and patterns, those characters may be meant as they stand.
func invitesReference(name string) bool {
	return isPath(name) || slices.Contains([]string{"urls", "sitemaps", "login_url", "credential_origins", "chrome", "user_agent"}, name)
}

// isPath tells the keys that name a file. In the configuration file, such a path starts from that file's folder.
func isPath(name string) bool { return name == "db" || strings.HasSuffix(name, "_file") }

func variable(name string) string {
	return "RENDEX_" + strings.ToUpper(strings.ReplaceAll(name, ".", "_"))
}

func flagName(name string) string { return strings.NewReplacer("_", "-", ".", "-").Replace(name) }

// nearest returns the name that typed most resembles, or "". Failing a likely slip, that is one that shares a word with
// it, as request_timeout does with timeout.
func nearest(typed string, names []string) string {
	const slip = 2
	words := strings.Split(typed, "_")
	alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		sharesWord := slices.ContainsFunc(strings.Split(flagName(name), "-"), func(word string) bool { return slices.Contains(words, word) })
		return !sharesWord && distance(typed, name) > slip
	})
	if len(alike) == 0 {
		return ""
	}
	return slices.MinFunc(alike, func(a, b string) int { return distance(typed, a) - distance(typed, b) })
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-2][j-2], d[i-1][j], d[i][j-1])
			default:
				d[i][j] = 1 + min(d[i-1][j-1], d[i-1][j], d[i][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
