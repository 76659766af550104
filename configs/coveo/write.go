package coveo

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
)

// write returns the file for the sources, whose reports are in the result.
func write(sources []crawl.Source, result *Result) ([]byte, error) {
	var file bytes.Buffer
	file.WriteString("# Imported from Coveo, with Coveo's defaults written out. See docs/migrating.md.\n")
	for _, skipped := range result.Skipped {
		fmt.Fprintf(&file, "# Skipped: %s\n", skipped)
	}
	file.WriteString("sources:\n")
	for i, source := range sources {
		if i > 0 {
			file.WriteString("\n")
		}
		for _, line := range result.Sources[i].Lines() {
			fmt.Fprintf(&file, "  # %s\n", line)
		}
		entry, err := encode(source)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(entry) {
			if line != "\n" {
				file.WriteString("  ")
			}
			file.WriteString(line)
		}
		if file.Len() > configs.MaxFileSize {
			return nil, fmt.Errorf("its configuration would be over %d MB: import fewer sources or rules", configs.MaxFileSize>>20)
		}
	}
	return file.Bytes(), nil
}

// Lines returns the report as text. It is empty if there is nothing to do.
func (r Report) Lines() (lines []string) {
	if len(r.Notes) > 0 {
		lines = append(lines, "Left out or changed:")
	}
	for _, note := range r.Notes {
		lines = append(lines, "  - "+note)
	}
	if len(r.Variables) > 0 {
		lines = append(lines, "Set these variables:")
	}
	for _, v := range r.Variables {
		lines = append(lines, fmt.Sprintf("  - %s: %s", v.Name, v.Holds))
	}
	return lines
}

// encode returns a source as one item of a list, in paragraphs.
func encode(source crawl.Source) (string, error) {
	pairs := slices.Collect(slices.Chunk(configs.Node(source).Content, 2))
	slices.SortStableFunc(pairs, func(a, b []*yaml.Node) int { return cmp.Compare(paragraph(a[0].Value), paragraph(b[0].Value)) })
	var text strings.Builder
	for i, pair := range pairs {
		key := pair[0].Value
		if i > 0 && paragraph(key) != paragraph(pairs[i-1][0].Value) {
			text.WriteString("\n")
		}
		pair[0].HeadComment = hint(key, source)
		if key == "file_types" {
			for _, entry := range pair[1].Content {
				entry.Style = yaml.FlowStyle
			}
		}
		var encoded bytes.Buffer
		encoder := yaml.NewEncoder(&encoded)
		encoder.SetIndent(2)
		if err := cmp.Or(encoder.Encode(&yaml.Node{Kind: yaml.MappingNode, Content: pair}), encoder.Close()); err != nil {
			return "", err
		}
		for line := range strings.Lines(encoded.String()) {
			text.WriteString("  " + escape(line))
		}
	}
	return "-" + text.String()[1:], nil
}

// escape spells out the characters that could command a terminal or hide text. All of them are in double quotes.
func escape(line string) string {
	var escaped strings.Builder
	for _, r := range line {
		if r == '\n' || strconv.IsPrint(r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, `\U%08X`, r)
		}
	}
	return escaped.String()
}

// paragraph orders the keys: what is crawled, how it signs in, the short settings, and then each long one.
func paragraph(key string) int {
	switch key {
	case "name", "urls", "sitemaps", "audience", "whole_host", "ignore_site_sitemaps", "external_redirects", "include", "exclude":
		return 0
	case "username", "password", "http_username", "http_password", "basic_at_once", "headers", "credential_origins", "proxy",
		"force_login", "signed_out_when":
		return 1
	case "scraping", "scraping_match", "keep_navigation":
		return 3
	case "fields", "keep_repeated_values":
		return 4
	case "file_types":
		return 5
	}
	if strings.HasPrefix(key, "login_") {
		return 1
	}
	return 2
}

// hint says what removing one of Coveo's defaults would gain.
func hint(key string, source crawl.Source) string {
	switch {
	case key == "render":
		return "Remove this to index what scripts add to pages."
	case key == "ignore_site_sitemaps":
		return "Remove this to index the pages that only the site's sitemaps list, and to have quicker rescans."
	case key == "keep_navigation":
		return "Remove this to have menus, headers and footers left out by themselves."
	case key == "user_agent" && source.Fetch.UserAgent == coveoUserAgent:
		return "Remove this once the site lets in Rendex under its own name."
	}
	return ""
}
