package coveo

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/extract/document"
)

// typesPerEntry keeps the lines short, as Coveo lists some 200 types.
const typesPerEntry = 12

// documentConfig has its settings at either depth.
type documentConfig struct {
	DocumentProcessorConfig struct{ ExtensionSettings *extensionSettings }
	ExtensionSettings       *extensionSettings
}

type extensionSettings struct {
	ByExtensions, ByContentTypes []typeGroup
	NoExtension, Other           typeSetting
}

type typeGroup struct {
	Extensions       []string
	ExtensionSetting typeSetting
}

type typeSetting struct{ Action, ActionOnError string }

func (c *conversion) fileTypes() {
	if !c.from.OCRFileTypes.isEmpty() || !c.from.AdditionalInfos.OCRFileTypes.isEmpty() {
		c.source.Files.OCR = true
		c.note("ocr is on for images and PDFs alike, in English: install Tesseract, and set ocr_languages for any other")
	}
	raw, flat := c.from.Configuration.DocumentConfig, c.from.DocumentConfig
	settings := cmp.Or(raw.DocumentProcessorConfig.ExtensionSettings, raw.ExtensionSettings,
		flat.DocumentProcessorConfig.ExtensionSettings, flat.ExtensionSettings)
	if settings == nil {
		return
	}
	if action := settings.NoExtension.Action; action != "" && !strings.EqualFold(action, "Retrieve") {
		c.note("the setting for files with no extension is left out: their content tells their type")
	}
	// As in Coveo, extensions come before media types.
	var entries []document.FileType
	seen := map[string]bool{}
	for _, groups := range [][]typeGroup{settings.ByExtensions, settings.ByContentTypes, {{[]string{document.OtherTypes}, settings.Other}}} {
		for _, merged := range c.merge(groups, seen) {
			for types := range slices.Chunk(merged.Types, typesPerEntry) {
				entries = append(entries, document.FileType{Types: types, Action: merged.Action, OnError: merged.OnError})
			}
		}
	}
	c.source.Files.FileTypes = entries
}

// merge makes one entry of the groups that have the same setting. It leaves out the types that have been seen.
func (c *conversion) merge(groups []typeGroup, seen map[string]bool) (entries []document.FileType) {
	for _, group := range groups {
		entry, ok := c.fileType(group.ExtensionSetting)
		if !ok {
			continue
		}
		at := slices.IndexFunc(entries, func(e document.FileType) bool { return e.Action == entry.Action && e.OnError == entry.OnError })
		if at < 0 {
			at, entries = len(entries), append(entries, entry)
		}
		for _, name := range filled(group.Extensions) {
			name = strings.ToLower(name)
			if !strings.Contains(name, "/") {
				name = path.Ext("." + name)[1:]
			}
			alone := document.DefaultOptions()
			alone.FileTypes = []document.FileType{{Types: []string{name}}}
			switch {
			case seen[name], name == "binarydata", strings.HasPrefix(name, "application/coveo-"): // no web server sends these
			case slices.Contains([]string{"html", "htm", "text/html"}, name):
				if entry.Action != document.Index {
					c.note("the setting for %s is left out: file_types does not apply to pages, so use no_index", name)
				}
			case alone.Validate() != nil:
				c.note("the file type %.40q is left out: it is neither an extension nor a media type", name)
			default:
				entries[at].Types, seen[name] = append(entries[at].Types, name), true
			}
		}
	}
	return entries
}

func (c *conversion) fileType(s typeSetting) (entry document.FileType, ok bool) {
	switch strings.ToLower(strings.TrimSpace(s.Action)) {
	case "":
		return entry, false
	case "retrieve":
		entry.Action = document.Index
		if strings.EqualFold(strings.TrimSpace(s.ActionOnError), "Ignore") {
			entry.OnError = document.Ignore
		}
	case "reference":
		entry.Action = document.Reference
	case "ignore":
		entry.Action = document.Ignore
	default:
		return entry, c.accepts("a setting for file types", fmt.Errorf("its action %.20q is not Retrieve, Reference or Ignore", s.Action))
	}
	return entry, true
}
