package coveo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl"
)

// permissions may be written as the list of its levels.
type permissions struct {
	PermissionLevels []struct{ PermissionSets []permissionSet }
}

type permissionSet struct {
	AllowedPermissions, DeniedPermissions []permission
	// Permissions holds both kinds in the flat form.
	Permissions []permission
}

type permission struct {
	Identity, IdentityType string
	Allowed                bool
}

// everyone is Coveo's name for every caller, anonymous ones too.
const everyone = "*@*"

// audience never admits anyone whom Coveo does not. A source for everyone gets no audience, as the default keeps it
// private if it signs in or turns out to be on a private network.
func (c *conversion) audience() {
	audience, err := c.admitted()
	if err == nil && c.lostRule {
		err = errors.New("without the URL rule, pages that Coveo left out may be indexed")
	}
	switch {
	case err != nil:
		c.note("audience is nobody until you set it: %s", err)
		c.source.Audience = &crawl.Audience{}
	case !audience.Everyone:
		c.source.Audience = &audience
	case len(c.report.Variables) > 0 || c.source.Login.URL != "":
		c.note("everyone could search this source in Coveo, but it is read with credentials: set audience to everyone if that is meant")
		c.source.Audience = &crawl.Audience{}
	}
}

func (c *conversion) admitted() (crawl.Audience, error) {
	levels := slices.Concat(c.from.Configuration.Permissions.PermissionLevels, c.from.Permissions.PermissionLevels)
	visibility := strings.ToUpper(strings.TrimSpace(c.from.SourceVisibility))
	switch option := strings.TrimSpace(c.from.Configuration.SourceSecurityOption); {
	case option != "" && !strings.EqualFold(option, "Specified"):
		return crawl.Audience{}, errors.New("its permissions were taken from the site")
	case len(levels) == 0 && visibility == "SHARED":
		return crawl.Audience{Everyone: true}, nil
	case len(levels) == 0 || len(levels[0].PermissionSets) == 0:
		return crawl.Audience{}, errors.New("the export does not name who may search the source")
	}
	// A later level decides only about those whom the first does not name.
	if len(levels) > 1 || len(levels[0].PermissionSets) > 1 {
		c.note("audience has only those whom every set of the first permission level admits")
	}
	audience, err := c.commonTo(levels[0].PermissionSets)
	if audience.Everyone && visibility != "" && visibility != "SHARED" {
		return audience, fmt.Errorf("its permissions admit everyone, and its sourceVisibility is %.20q", visibility)
	}
	return audience, err
}

// commonTo returns those whom each set allows by the same name, and none denies.
func (c *conversion) commonTo(sets []permissionSet) (audience crawl.Audience, err error) {
	var allowed []permission
	open := true
	for _, set := range sets {
		allows, denies := set.split()
		for _, p := range denies {
			if !p.isPlain() || p.Identity == everyone {
				return audience, fmt.Errorf("the denial of %.60q cannot be written", p.Identity)
			}
			// One of an unknown type is denied as both.
			if !p.isGroup() {
				audience.DeniedUsers = append(audience.DeniedUsers, p.Identity)
			}
			if p.IdentityType != "USER" && !p.isDomain() {
				audience.DeniedGroups = append(audience.DeniedGroups, p.Identity)
			}
		}
		named := map[permission]bool{}
		for _, p := range allows {
			named[p] = true
		}
		switch {
		case slices.ContainsFunc(allows, func(p permission) bool { return p.Identity == everyone }):
		case open:
			allowed, open = allows, false
		default:
			allowed = slices.DeleteFunc(allowed, func(p permission) bool { return !named[p] })
		}
	}
	if open {
		if len(audience.DeniedUsers)+len(audience.DeniedGroups) == 0 {
			return crawl.Audience{Everyone: true}, nil
		}
		c.note("audience leaves out anonymous callers, as any of them could be one who is denied")
		audience.Users = []string{"*"}
	}
	for _, p := range allowed {
		switch {
		case !p.isPlain():
			c.note("the permission of %.60q is left out: audience cannot hold that name", p.Identity)
		case p.isGroup():
			audience.Groups = append(audience.Groups, p.Identity)
		default:
			audience.Users = append(audience.Users, p.Identity)
		}
	}
	if len(audience.Users)+len(audience.Groups) == 0 {
		return audience, errors.New("its permissions admit no one")
	}
	return audience, nil
}

// split returns the permissions of both forms in one spelling.
func (s permissionSet) split() (allows, denies []permission) {
	for _, p := range s.AllowedPermissions {
		allows = append(allows, p.normal())
	}
	for _, p := range s.Permissions {
		if p.Allowed {
			allows = append(allows, p.normal())
		} else {
			denies = append(denies, p.normal())
		}
	}
	for _, p := range s.DeniedPermissions {
		denies = append(denies, p.normal())
	}
	return allows, denies
}

// normal returns whom the permission names, in a spelling that can be compared.
func (p permission) normal() permission {
	return permission{Identity: strings.TrimSpace(p.Identity), IdentityType: strings.ToUpper(strings.TrimSpace(p.IdentityType))}
}

// isDomain tells a group such as *@example.com, which holds the users whose names it matches.
func (p permission) isDomain() bool { return strings.HasPrefix(p.Identity, "*@") }

func (p permission) isGroup() bool {
	return strings.HasSuffix(p.IdentityType, "GROUP") && !p.isDomain()
}

// isPlain tells whether the name means the same in an audience, where any * is a wildcard.
func (p permission) isPlain() bool {
	return p.Identity != "" && !strings.Contains(strings.TrimPrefix(p.Identity, "*@"), "*")
}
