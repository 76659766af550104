package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/scope"
)

// starterConfig takes a source's name, its URL and its origin. Each line that is commented out works as it stands.
const starterConfig = `# Settings for Rendex. Every key is explained in docs/configuration.md.
sources:
  - name: %[1]q
    # A site is crawled by its sitemaps and links, and a sitemap by its entries.
    urls:
      - %[2]q

    # The least time between two pages of a host.
    # delay: 250ms

    # An element that must be there before a page is captured. Few sites need one.
    # wait_for: "#content"

    # A login. Keep the password in a variable, and test it with "rendex login".
    # login_url: %[3]q
    # username: reader
    # password: ${SITE_PASSWORD}
`

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init URL",
		Short:   "Write a configuration file to start from",
		Example: "  rendex init example.com",
		Args:    needsOne("give the URL of your site or its sitemap"),
		RunE:    func(cmd *cobra.Command, args []string) error { return writeConfig(cmd, args[0]) },
	}
}

func writeConfig(cmd *cobra.Command, typed string) error {
	url, err := scope.Start(typed)
	if err != nil {
		return asUsage(err)
	}
	name := cmp.Or(cmd.Flag("config").Value.String(), os.Getenv("RENDEX_CONFIG"), configs.DefaultFile)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return asUsage(fmt.Errorf("%s exists already: add the URL to its sources, or name another file with --config", name))
	} else if err != nil {
		return fmt.Errorf("cannot write the configuration: %w", err)
	}
	_, err = fmt.Fprintf(file, starterConfig, crawl.DefaultSource(url).DefaultName(), url, scope.Origin(url)+"/login")
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(name) // half a file would be in the way of the next try
		return fmt.Errorf("cannot write the configuration: %w", err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s. Next: %s\n", printable(name), suggest(cmd, "crawl"))
	return nil
}
