package robots

import (
	"fmt"
	"strings"
	"time"
)

// Agent is the name by which robots.txt files and robots tags address Rendex.
const Agent = "rendex"

// Options say how a robots.txt file is obeyed.
type Options struct {
	// Agent is the name whose groups apply.
	Agent string `mapstructure:"robots_agent" json:"agent"`
	// MaxDelay caps the Crawl-delay that a site can impose. With 0 it can impose none.
	MaxDelay time.Duration `mapstructure:"max_crawl_delay" json:"max_delay"`
	// Ignore leaves only the file's sitemaps: its rules and its delay do not apply.
	Ignore bool `mapstructure:"ignore_robots_txt" json:"ignore,omitempty"`
}

// DefaultOptions returns the settings that apply when the user gives none.
func DefaultOptions() Options { return Options{Agent: Agent, MaxDelay: 30 * time.Second} }

// Validate reports the first unusable setting.
func (o Options) Validate() error {
	switch {
	case o.name() == "":
		return fmt.Errorf("robots_agent is %q: write the name as robots.txt has it after User-agent, such as %s", o.Agent, Agent)
	case o.MaxDelay < 0:
		return fmt.Errorf("max_crawl_delay is %s: it must not be negative", o.MaxDelay)
	}
	return nil
}

// name returns the agent without a version.
func (o Options) name() string { return productToken.FindString(strings.TrimSpace(o.Agent)) }
