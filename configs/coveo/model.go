package coveo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// export is a source in the raw form, the flat form or a mixture. Keys are matched in any letter case.
type export struct {
	Name, SourceType, CrawlerInstanceType string
	Mappings                              mappings
	PreConversionExtensions               []extension
	PostConversionExtensions              []extension

	// These are the raw form's.
	Configuration   configuration
	AdditionalInfos struct {
		OCRFileTypes text `mapstructure:"OCR_FILE_TYPES"`
	}

	// These are the flat form's, whose parameters stand at the top level.
	URLs             []string
	URLFilters       []urlFilter
	DocumentConfig   documentConfig
	OCRFileTypes     text
	Username         string
	Password         text
	SourceVisibility string
	Permissions      permissions
	CustomParameters map[string]parameter
	Rest             map[string]parameter `mapstructure:",remain"`

	// fields are the definitions in the same snapshot, by name.
	fields map[string]field
	// mistake is set if a part could not be read. The others have been.
	mistake error
}

type configuration struct {
	StartingAddresses    []string
	AddressPatterns      []addressPattern
	DocumentConfig       documentConfig
	Parameters           map[string]parameter
	UserIdentities       map[string]identity
	AuthenticationForms  map[string]form
	Permissions          permissions
	SourceSecurityOption string
	Rest                 map[string]parameter `mapstructure:",remain"`
}

type identity struct {
	UserName string
	Password text
}

// extension is a script that runs in Coveo's pipeline.
type extension struct{ ExtensionID string }

// parameter is a setting, which may be written as its value alone.
type parameter struct {
	Value     text
	Sensitive bool
	// name is spelled as in the export.
	name string
}

// isEmpty tells whether the parameter says nothing, and hides nothing either.
func (p parameter) isEmpty() bool { return !p.Sensitive && p.Value.isEmpty() }

// text is a string, or else the JSON of the value that was written in its place.
type text string

func (t text) isEmpty() bool {
	return slices.Contains([]string{"", "null", "[]", "{}"}, strings.TrimSpace(string(t)))
}

// inVault tells whether a snapshot has put a reference in place of a secret.
func inVault(value string) bool {
	return strings.Contains(value, "{{") && strings.Contains(value, "VAULT.")
}

func (e *export) label() string {
	if e.Name == "" {
		return "the source"
	}
	return fmt.Sprintf("the source %.60q", e.Name)
}

// parameters returns the settings of both forms by their names in lower case.
func (e *export) parameters() map[string]parameter {
	all := map[string]parameter{}
	for _, group := range []map[string]parameter{e.CustomParameters, e.Rest, e.Configuration.Rest, e.Configuration.Parameters} {
		for _, name := range slices.Sorted(maps.Keys(group)) {
			p := group[name]
			p.name, p.Sensitive = name, p.Sensitive || inVault(string(p.Value))
			if !p.isEmpty() {
				all[strings.ToLower(strings.TrimSpace(name))] = p
			}
		}
	}
	return all
}

func (e *export) addresses() []string {
	return slices.Concat(e.Configuration.StartingAddresses, e.URLs)
}

// isSitemap tells a Sitemap source from a Web source, and fails for any other. A raw export may lack its type, which
// its parameters then give away, or else its URL.
func (e *export) isSitemap() (bool, error) {
	kind := cmp.Or(e.SourceType, e.CrawlerInstanceType)
	switch strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(kind)), "CONNECTOR.") {
	case "SITEMAP":
		return true, nil
	case "WEB", "WEB2":
		return false, nil
	}
	if e.SourceType != "" {
		return false, fmt.Errorf("is of the type %.40q: only Web and Sitemap sources can be imported", kind)
	}
	parameters := e.parameters()
	has := func(name string) bool { return parameters[strings.ToLower(name)].name != "" }
	switch {
	case slices.ContainsFunc([]string{"UserAgentString", "MinCrawlDelayPerDomainInMilliseconds", "MaxCrawlDepth", "SendCookies", "RespectRobotsDotTxt"}, has):
		return false, nil
	case slices.ContainsFunc([]string{"UserAgent", "RequestsIntervalInMs", "ParseSitemapInStrictMode", "UseCookies", "SkipOnSitemapError"}, has):
		return true, nil
	}
	return slices.ContainsFunc(e.addresses(), func(url string) bool {
		path, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(url)), "?")
		return strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".xml")
	}), nil
}
