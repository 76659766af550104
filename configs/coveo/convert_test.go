package coveo

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/loginseq"
)

// outcome is the lines that some keys of a source add to the file or change in it, and a part of their note.
type outcome struct{ keys, lines, note string }

func expectOutcomes(t *testing.T, base string, outcomes []outcome) {
	t.Helper()
	settings := func(i imported) (lines []string) {
		for line := range strings.Lines(string(i.YAML)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				lines = append(lines, line)
			}
		}
		return lines
	}
	before := settings(web(t, base))
	for _, o := range outcomes {
		got := web(t, strings.TrimLeft(base+", "+o.keys, ", "))
		after := settings(got)
		changes := slices.DeleteFunc(slices.Clone(after), func(line string) bool { return slices.Contains(before, line) })
		for _, line := range before {
			if key, _, _ := strings.Cut(line, ":"); !slices.ContainsFunc(after, func(kept string) bool { return strings.HasPrefix(kept, key) }) {
				changes = append(changes, "no "+key)
			}
		}
		if expect(t, o.keys, strings.Join(changes, "; "), o.lines); !strings.Contains(got.notes(), o.note) || o.note == "" && got.notes() != "" {
			t.Errorf("%s: the notes are %q, want %q", o.keys, got.notes(), o.note)
		}
	}
}

func TestWebParameters(t *testing.T) {
	expectOutcomes(t, "", []outcome{
		{`"UserAgentString": "Acme"`, "user_agent: Acme", ""},
		{`"UserAgentString": "${A}"`, "", "looks like a reference"},
		{`"MinCrawlDelayPerDomainInMilliseconds": 0`, "delay: 0s", ""},
		{`"MinCrawlDelayPerDomainInMilliseconds": "-1"`, "", "not a whole number"},
		{`"MaxRequestsRetryCount": 50`, "retries: 10", "in place of 50"},
		{`"RequestsRetryDelayInMilliseconds": 1500`, "retry_delay: 1.5s", ""},
		{`"RequestsRetryDelayInMilliseconds": 99999999`, "", "between 0 and 1h"},
		{`"RequestsTimeoutInSeconds": 0`, "request_timeout: 1h", "no limit"},
		{`"MaxAutoRedirects": 0`, "max_redirects: 100", "no more"},
		{`"FollowAutoRedirects": "False", "MaxAutoRedirects": 9`, "max_redirects: 0", ""},
		{`"MaxPageSizeInBytes": 400000000`, "max_body_size: 390625KB", ""},
		{`"MaxPageSizeInBytes": 0`, "", ""},
		{`"SendCookies": false`, "refuse_cookies: true", ""},
		{`"UseHiddenBasicAuthentication": true`, "", "needs a username"},
		{`"MaxCrawlDepth": 0`, "max_depth: 0", ""},
		{`"MaxCrawlDepth": 3.0`, "max_depth: 3", ""},
		{`"MaxPagesToCrawl": 9, "MaxPagesToCrawlPerDomain": 8`, "max_pages: 9; max_pages_per_host: 8", ""},
		{`"SkipOnStartingAddressError": false`, "skip_start_errors: false", ""},
		{`"ExpandBeforeFiltering": true, "IndexSubdomains": true`, "expand_before_filtering: true; subdomains: true", ""},
		{`"IndexExternalPages": true, "IndexExternalPagesLinks": true`, "external_pages: true; external_links: true", ""},
		{`"IndexExternalPagesLinks": true`, "", ""},
		{`"RespectUrlCasing": false`, "ignore_case: true", ""},
		{`"RespectUrlCasing": "perhaps"`, "", "neither true nor false"},
		{`"QueryStringParametersToIgnore": ["a", " ", "a"]`, "ignore_parameters: a", ""},
		{`"IgnoreUrlFragment": false`, "fragments: all", ""},
		{`"FollowCanonicalLink": true`, "follow_canonical: true; no ignore_canonical", ""},
		{`"RespectRobotsDotTxt": false, "RespectMetaNoFollow": false`, "ignore_nofollow: true; ignore_robots_txt: true", ""},
		{`"RespectAnchorRelNoFollow": false`, "ignore_rel_nofollow: true", ""},
		{`"RobotsDotTextUserAgentString": "AcmeBot", "MaxCrawlDelayInSeconds": 0`, "robots_agent: AcmeBot; max_crawl_delay: 0s", ""},
		{`"JavaScriptLoadingDelayInMilliseconds": 900, "EnableJavaScriptRenderingOptimizations": false`, "", ""},
		{`"EnableJavaScript": true, "EnableJavaScriptRenderingOptimizations": false`, "load_media: true; no render", ""},
		{`"WebDriverCustomWindowSizeOption": "1920,1080"`, "viewport:; width: 1920; height: 1080", ""},
		{`"ScrapingMatchingStrategy": "SingleMatch"`, "scraping_match: first", ""},
		{`"IncludeShadowDom": true, "IndexHtmlMetadata": true, "owner": "x", "dataFiles": {}`, "", ""},
		{`"ocrFileTypes": ["pdf"]`, "ocr: true", "Tesseract"},
		{`"alwaysTrustCertificates": true`, "", "ca_file"},
		{`"performFieldMappingUsingAllOrigins": true`, "", "name under fields"},
		{`"Warp": "HUSH"`, "", `"Warp" is left out`},
		{`"urls": ["https://a.test/", "https://a.test", "mailto:x@", " "]`, "", "start URL 3"},
		{`"urls": "https://a.test/docs/"`, "urls: https://a.test/docs/; whole_host: true", ""},
		{`"urls": "https://a.test/m?a=${HOME}&b=${file:x}"`, "urls: https://a.test/m?a=$%7BHOME}&b=$%7Bfile:x}", ""},
	})
}

func TestSitemapParameters(t *testing.T) {
	expectOutcomes(t, `"sourceType": "SITEMAP"`, []outcome{
		{`"userAgent": "Acme", "requestsIntervalInMs": 90000, "NumberOfRetries": 5`, "delay: 1m30s; retries: 5; user_agent: Acme", ""},
		{`"ReadTimeout": 5`, "read_timeout: 5s; no request_timeout", ""},
		{`"UseCookies": true`, "no refuse_cookies", ""},
		{`"enableJavaScript": true`, "no render; no refuse_cookies", ""},
		{`"AllowAutoRedirect": false, "IgnoreUrlFragment": false`, "", ""},
		{`"ParseSitemapInStrictMode": true, "ParseSitemapAlternateLinks": true`, "strict_sitemaps: true; sitemap_alternates: true", ""},
		{`"HtmlXPathSelectorExpression": "/div", "ParseSitemapInStrictMode": true`, "sitemap_xpath: /div", "ParseSitemapInStrictMode is left out"},
		{`"SkipOnSitemapError": true, "SkipOnSitemapIndexExpansionError": true`, "no skip_sitemap_errors", ""},
		{`"SkipOnSitemapIndexExpansionError": true`, "", "indexes and sitemaps alike"},
		{`"ParsableContentTypes": "[\"text/html\"]", "ParsableContentTypesSuffixes": "[\"+xml\"]"`, "parsable_types: [text/html, +xml]", ""},
	})
}

// Every case has a secret, for which importText looks in all that is printed.
func TestSecretsBecomeVariables(t *testing.T) {
	const login = "username: u; password: ${SITE_A_PASSWORD}"
	expectOutcomes(t, `"sourceVisibility": "PRIVATE", "permissions": [{"permissionSets": [{"allowedPermissions": [{"identity": "x"}]}]}]`, []outcome{
		{`"username": "u", "password": "HUSH", "ForceBasicAuthorizationHeader": true`, login + "; basic_at_once: true", ""},
		{`"urls": "https://u:HUSH@a.test/"`, login, ""},
		{`"urls": "u:x/HUSH#?@HUSH@a.test/"`, login, ""},
		{`"urls": "https://gate:HUSH@a.test/", "username": "u"`, login + "; http_username: gate; http_password: ${SITE_A_HTTP_PASSWORD}", ""},
		{`"urls": "https://HUSH0123456789abcdef@a.test/"`, "username: ${SITE_A_USERNAME}; password: ${SITE_A_PASSWORD}", ""},
		{`"urls": "https://a.test/m?access_token=HUSH&sort_key=name&sig=HUSH456789abcdef"`,
			"urls: https://a.test/m?access_token=${SITE_A_ACCESS_TOKEN}&sort_key=name&sig=${SITE_A_SIG}", ""},
		{`"urls": ["https://a.test/m?pw=HUSH", "https://a.test/n?pw=HUSH", "https://a.test/o?pw=HUSH2"]`,
			"urls:; - https://a.test/m?pw=${SITE_A_PW}; - https://a.test/n?pw=${SITE_A_PW}; - https://a.test/o?pw=${SITE_A_PW_2}", ""},
		{`"urls": "https://a.test/m;jsessionid=HUSH"`, "urls: https://a.test/m", `"jsessionid"`},
		{`"urls": "https://a.test/m?a=1;token=HUSH&b=2#/r?token=HUSH"`, "urls: https://a.test/m?a=1&b=2#/r", `"token"`},
		{`"urlFilters": {"filter": "https://u:HUSH@a.test/m?token=HUSH5678&b=*"}`, "exclude:; - wildcard: https://a.test/m?token=*&b=*", ""},
		{`"urlFilters": {"filter": "^.*\\?token=HUSH5678$", "filterType": "REGEX"}`, `exclude:; - regex: ^.*\?token=.*$`, ""},
		{`"AdditionalHeaders": {"cookie": "a=HUSH", "X-Id": "HUSH0123456789abcdef", "X-Price": "${HOME}"}, "SendCookies": false`,
			"headers:; Cookie: ${SITE_A_COOKIE}; X-Id: ${SITE_A_X_ID}; X-Price: $${HOME}", ""},
		{`"AdditionalHeaders": "A\\\\=%[Username]\\\\;B\\\\=%[Password]\\\\;C\\\\=x HUSH\\\\;D\\\\=%[Password]!", "username": "u", "password": "HUSH"`,
			login + "; headers:; A: u; B: ${SITE_A_PASSWORD}; C: ${SITE_A_C}; D: ${SITE_A_D}", ""},
		{`"AdditionalHeaders": {"sensitive": true, "value": ""}`, "", "hidden"},
		{`"AdditionalHeaders": "Authorization: HUSH"`, "", "unknown form"},
		{`"AdditionalHeaders": {"Token: HUSH": "x", "Host": "HUSH"}`, "", "one word"},
		{`"userAgent": {"sensitive": true, "value": "HUSH"}`, "headers:; User-Agent: ${SITE_A_USER_AGENT}", ""},
		{`"DateFormat": {"sensitive": true, "value": "HUSH"}`, "", "sensitive"},
		{`"UseProxy": true, "ProxyPassword": "HUSH"`, "proxy: ${SITE_A_PROXY}", "ProxyPassword"},
		{`"formAuthenticationConfig": "HUSH"`, "", "set login_url"},
	})
}

func TestLogins(t *testing.T) {
	form := func(keys string) string {
		return `"formAuthenticationConfig": {"formUrl": "https://a.test/login", ` + keys + `}`
	}
	failed := func(method string) string {
		return form(`"authenticationFailed": {"method": "` + method + `", "values": ["x"]}`)
	}
	const private = "read with credentials"
	expectOutcomes(t, `"username": "u", "enableJavaScript": true, "SendCookies": false, `+form(`"forceLogin": false`), []outcome{
		{failed("RedirectedToUrl"), "signed_out_when:; redirected_to: x", private},
		{failed("PageDoesNotContain"), "signed_out_when:; page_lacks: x", private},
		{failed("PageContains"), "signed_out_when:; page_contains: x", private},
		{failed("CookieNotSet"), "signed_out_when:; cookie_missing: x", private},
		{failed("UrlMatch"), "signed_out_when:; url_matches: x", private},
		{failed("URL_DOES_NOT_MATCH"), "signed_out_when:; url_differs: x", private},
		{form(`"authenticationFailed": {"method": "UrlMatch", "values": ["/log(?!out)"]}`), "signed_out_when:; url_matches: /log(?!out)", private},
		{`"formAuthenticationConfig": {"formUrl": "https://a.test/in?token=HUSH&a=1"}`, "login_url: https://a.test/in?a=1", `"token"`},
		{failed("Guess"), "", `"Guess" is not known`},
		{form(`"javaScriptLoadingDelayInMilliseconds": 2000, "customLoginSequence": {"steps": []}`), "login_delay: 2s", private},
		{`"enableJavaScript": false`, "", "the login needs Chrome"},
		{`"enableJavaScript": false, ` + form(`"enableJavaScript": false`), "render: never", private},
		{`"username": ""`, "username: ${SITE_A_USERNAME}", private},
		{form(`"customLoginSequence": {"steps": [{"actions": [{"type": "Hover", "value": "HUSH"}]}]}`), "", "the login sequence is left out"},
		{form(`"iframe": "HUSH"`), "", `the login's "iframe"`},
		{form(`"formId": "f", "actionUrl": "https://id.test/in", "actionMethod": "POST", "inputs": [{"name": "n", "inputType": "Username"},
			{"name": "p", "inputType": "Password", "value": "HUSH"}, {"name": "pin", "value": "HUSH"}, {"name": "realm", "value": "staff"}]`),
			"credential_origins: https://id.test; login_form: //form[@id='f']; login_parameters:; n: $username; p: $password; pin: ${SITE_A_PIN}; realm: staff",
			"actionUrl"},
		{`"formAuthenticationConfig": null, "configuration": {"authenticationForms": {"old": {"formURL": "https://a.test/old",
			"inputs": [{"name": "p", "type": "Password"}, {"name": "go", "type": "Submit"}]}}}`,
			"login_url: https://a.test/old; login_parameters:; p: $password", private},
	})
}

func TestWhatASequenceTypes(t *testing.T) {
	action := func(field, kind, value string) string {
		return fmt.Sprintf(`{"type": "SendKeys", "value": %q, "elementIdentifier": {"identifier": %q, "type": %q, "findType": "Id"}}`, value, field, kind)
	}
	password, variable := action("p", "Password", hush), valueOf("SITE_A_LOGIN_TEXT")
	for actions, want := range map[string][]string{
		password + "," + action("realm", "Default", "${HOME}"):    {loginseq.PasswordValue, "${HOME}"},
		password + "," + action("realm", "Default", "$password"):  {loginseq.PasswordValue, "", "$", "password"},
		password + "," + action("answer", "Default", hush+"-pet"): {loginseq.PasswordValue, variable},
		action("f2", "Default", hush+"-other"):                    {variable},
		action("f2", "Default", hush+"-own"):                      {loginseq.PasswordValue},
	} {
		sequence := `{"url": "https://*.id.test/*", "steps": [{"url": "https://login.test*", "actions": [` + actions + `]}]}`
		got := web(t, `"password": "HUSH-own", "formAuthenticationConfig": {"formUrl": "a.test/in", "customLoginSequence": `+quote(sequence)+`}`)
		var typed []string
		for _, step := range flatten(got.Login.Steps)[1:] {
			typed = append(typed, step.Value)
		}
		expect(t, actions, typed, want)
		expect(t, "the trusted origins", got.Fetch.CredentialOrigins, []string{"https://login.test"})
	}
}

func TestRulesMatchWholeURLs(t *testing.T) {
	for _, c := range []struct{ kind, pattern, in, out string }{
		{"REGEX", `https://a\.test/a`, "/a", "/ab"},
		{"REGEX", `^https://a\.test/a|.*/b$`, "/b", "/ab"},
		{"REGEX", `^https://a\.test/a\$`, "/a$", "/a$b"},
		{"regex", `^https://a\.test/[(]|.*[)]x$`, "/(", "/(a"},
		{"REGEX", `^https://a\.test/(?!all$)\w+$`, "/alloy", "/all"},
		{"WILDCARD", `https://a.test/a`, "/a", "/ab"},
		{"WILDCARD", `*.pdf`, "/a.pdf", "/a.pdf?x"},
		{"WILDCARD", `ht*://a.test/*/b`, "/a/b", "/a/bc"},
	} {
		got := web(t, fmt.Sprintf(`"urlFilters": [{"filterType": %q, "filter": %q, "includeFilter": true}]`, c.kind, c.pattern))
		rules, _ := scope.NewRules(got.Scope)
		expect(t, c.pattern+" on "+c.in, rules.Check("https://a.test"+c.in).Action, scope.Index)
		expect(t, c.pattern+" on "+c.out, rules.Check("https://a.test"+c.out).Action, scope.Exclude)
	}
	expectOutcomes(t, "", []outcome{
		{`"caseSensitivePatterns": false, "urlFilters": {"filter": "*/Draft*"}`, "exclude:; - regex: (?i)^(?:.*/Draft.*)$", ""},
		{`"urlFilters": [{"filter": "*.pdf", "includeFilter": true}, {"filter": "*", "includeFilter": true}]`, "", ""},
		{`"urlFilters": {"filter": "a)(b", "filterType": "REGEX"}`, "audience: nobody", "a URL rule is left out"},
		{`"urlFilters": {"filter": "a", "filterType": "GLOB", "includeFilter": true}`, "audience: nobody", "a URL rule is left out"},
	})
}

func TestScraping(t *testing.T) {
	entries := func(text string) string { return `"scrapingConfiguration": ` + quote(text) }
	const items = `{"subItems": {"q": {"path": "li"}}}, {"for": {"types": ["q"]}, "exclude": {"path": "b"}}, {"for": {"types": "q"}, "exclude": {"path": "i"}}`
	expectOutcomes(t, "", []outcome{
		{entries(`[{"exclude": [{"type": "XPATH", "path": "body/div"}, {"type": "CSS", "path": "a[["}]}]`), "scraping:; - exclude: xpath:body/div", "an exclusion is left out"},
		{entries(`[{"for": {"urls": ["("]}, "exclude": [{"path": "a"}]}]`), "", "a URL of scraping configuration 1"},
		{entries(`[{"metadata": {"A": {"path": "a::text"}, "a": {"path": "b"}}}]`), "scraping:; - metadata:; a: a::text; keep_repeated_values: true", "letter case"},
		{entries(`[{"metadata": {"a": {"type": "XPATH", "path": "count(//a)"}, "b": {"type": "XPATH", "path": "//b | //i/text()"}}}]`),
			"scraping:; - metadata:; a: count(//a); b:; selector: //b | //i/text(); html: true; keep_repeated_values: true", ""},
		{entries(`[` + items + `]`), "scraping:; - items:; - name: q; selector: li; exclude: [b, i]", ""},
		{entries(`[`+items+`]`) + `, "ScrapingMatchingStrategy": "SingleMatch"`, "scraping:; - items:; - name: q; selector: li; exclude: b; scraping_match: first", ""},
		{entries(`[{"for": {"urls": "/x"}}]`) + `, "ScrapingMatchingStrategy": "SingleMatch"`, "scraping:; - urls:; - regex: /x; scraping_match: first", ""},
		{entries(`[{"for": {"types": ["none"]}, "extra": 1}]`), "", "no sub-item has it"},
		{entries(`[{"subItems": {"q": {"path": "li"}}}, {"for": {"types": "q"}, "exclude": [` + strings.Repeat("{},", maxItemSelectors) + `{}]}]`),
			"scraping:; - items:; - name: q; selector: li", "over 10000 selectors"},
		{entries(`[{`), "no keep_navigation", "scrapingConfiguration is left out"},
	})
}

func TestMappings(t *testing.T) {
	const scraping = `"scrapingConfiguration": [{"metadata": {"clickableuri": {"path": "a::attr(href)"}, "company": {"path": "b::text"}}}], `
	for mappings, want := range map[string]map[string]extract.Mapping{
		`[{"fieldName": "fax", "content": "%[fax]"}, {"fieldName": "mobilephone", "rules": ["%[cellphone]"]}, {"fieldName": "company", "content": "%[company]"}]`: nil,
		`[{"fieldName": "clickableuri", "content": "%[clickableuri]"}]`:                                                                                           {"click_url": {Value: []string{"%[clickableuri]"}}},
		`[{"fieldName": "fax", "content": "%[phone]"}]`:                                                                                                           {"fax": {Value: []string{"%[phone]"}}},
		`[{"fieldName": "a", "content": "true"}, {"fieldName": "A", "content": "%[x]", "rules": ["%[x]", "%[uri]", "no"]}]`: {
			"a": {Value: []string{"%[x]", "%[url:builtin]", "true"}},
		},
		`{"common": {"rules": [{"field": "a", "content": ["%[b:mapping]"]}, {"field": "b", "content": ["[1]"]}]}}`: {
			"a": {Value: []string{"%[b:mapping]"}}, "b": {Value: []string{"[1]"}},
		},
	} {
		got := web(t, scraping+`"mappings": `+mappings)
		expect(t, mappings, got.Page.Fields, want)
		expect(t, "the notes", got.notes(), "")
	}
	expectOutcomes(t, "", []outcome{
		{`"mappings": [{"fieldName": "id", "content": "%[permanentid]"}]`, "fields:; id: '%[permanentid]'", "only Coveo makes"},
		{`"mappings": [{"fieldName": "body", "content": "%[a]"}]`, "", "body is left out"},
		{`"mappings": [{"fieldName": "a", "content": "%[a:mapping]"}]`, "", "its own value"},
		{`"mappings": [{"fieldName": "a", "content": "%[a"}]`, "", `the mapping for "a"`},
		{`"mappings": {"types": [{"type": "Video", "rules": [{"field": "a", "content": ["x"]}]}]}`, "", `of the type "Video"`},
	})
}

func TestASnapshotsFieldsAreMappedByName(t *testing.T) {
	got := importText(t, t.TempDir(), `{"resources": {
		"FIELD": [{"model": {"name": "price", "type": "DOUBLE"}}, {"model": {"name": "kind"}}, {"model": {"name": "fax"}},
			{"model": {"name": "rowid", "system": true}}],
		"SOURCE": [{"model": `+flat(`"performFieldMappingUsingAllOrigins": true, "mappings": [{"fieldName": "kind", "content": "%[sort]"}]`)+`}]}}`)
	expect(t, "the fields", got.Page.Fields, map[string]extract.Mapping{
		"price": {Value: []string{"%[price]"}, Type: extract.TypeNumber}, "kind": {Value: []string{"%[sort]"}},
	})
	expect(t, "the notes", got.notes(), "")
}

func TestFileTypes(t *testing.T) {
	group := func(action, types string) string {
		return `"documentConfig": {"extensionSettings": {"byExtensions": [{"extensions": ` + types + `, "extensionSetting": {"action": "` + action + `"}}]}}`
	}
	expectOutcomes(t, "", []outcome{
		{group("REFERENCE", `[".PDF", ".tar.gz", "pdf", "a b"]`), "file_types:; - {types: [pdf, gz], action: reference}", `"a b"`},
		{group("Ignore", `[".html"]`), "", "use no_index"},
		{group("Burn", `[".pdf"]`), "", `"Burn"`},
	})
}

func TestASourceThatIsNotForEveryoneStaysPrivate(t *testing.T) {
	const all, ada, staff = `{"identity": "*@*", "identityType": "Group"}`, `{"identity": "ada", "identityType": "User"}`, `{"identity": "staff", "identityType": "VIRTUAL_GROUP"}`
	sets := func(sets ...string) string {
		return `"permissions": [{"permissionSets": [{` + strings.Join(sets, "}, {") + `}]}]`
	}
	allow := func(who ...string) string { return `"allowedPermissions": [` + strings.Join(who, ",") + `]` }
	deny := func(who string) string { return `, "deniedPermissions": [` + who + `]` }
	nobody := &crawl.Audience{}
	for keys, want := range map[string]*crawl.Audience{
		sets(allow(all, ada)):   nil,
		sets(allow(ada, staff)): {Users: []string{"ada"}, Groups: []string{"staff"}},
		sets(allow(`{"identity": "*@a.test", "identityType": "Group"}`)): {Users: []string{"*@a.test"}},
		sets(allow(all) + deny(ada)):                                     {Users: []string{"*"}, DeniedUsers: []string{"ada"}},
		sets(allow(ada) + deny(`{"identity": "x"}`)):                     {Users: []string{"ada"}, DeniedUsers: []string{"x"}, DeniedGroups: []string{"x"}},
		sets(allow(all), allow(ada, staff), allow(ada)):                  {Users: []string{"ada"}},
		sets(allow(all) + deny(all)):                                     nobody,
		sets(allow(all) + deny(`{"identity": "a*b"}`)):                   nobody,
		sets(allow(`{"identity": "*"}`)):                                 nobody,
		sets(allow()):                                                    nobody,
		sets(`"permissions": [` + all + `]`):                             nobody,
		sets(allow(all)) + `, "sourceVisibility": "PRIVATE"`:             nobody,
		sets(allow(all)) + `, "username": "u"`:                           nobody,
		`"sourceVisibility": "SECURED"`:                                  nobody,
		`"sourceVisibility": null`:                                       nobody,
		`"configuration": {"sourceSecurityOption": "Retrieve"}`:          nobody,
	} {
		got := web(t, keys)
		if expect(t, keys, got.Audience, want); want == nobody && !strings.Contains(got.notes(), "audience") {
			t.Errorf("%s has the notes %q", keys, got.notes())
		}
	}
}
