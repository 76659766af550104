package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/cmd/internal/scheduler"
	"github.com/rendex/rendex/cmd/internal/web"
	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the search API, the console and the widget, and crawl on a schedule",
		Long: `Serve the search API, the console and the widget, and crawl on a schedule.

Each source is rescanned daily unless its schedule says otherwise. At a terminal,
the link that is printed opens the console as the administrator. After Ctrl-C,
the next start resumes the runs that were under way.`,
		Example: "  rendex serve\n  rendex serve --listen :8080",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := loadConfig(cmd)
			if err != nil {
				return err
			}
			workers, dismiss, err := hireWorkers(cmd, config)
			if err != nil {
				return err
			}
			defer dismiss()
			run := func(ctx context.Context, db *storage.DB, source crawl.Source, progress func(crawl.Progress)) (crawl.Summary, error) {
				return crawl.Run(ctx, db, source.Via(workers), progress)
			}
			return runServer(cmd, config, run)
		},
	}
	addListenFlag(cmd)
	addWorkersFlag(cmd)
	return cmd
}

func addListenFlag(cmd *cobra.Command) {
	cmd.Flags().String("listen", "", "the `address` and port to listen on (default "+configs.DefaultListen+")")
}

// runServer answers requests and keeps the schedules until the command's context ends. It crawls by calling run.
func runServer(cmd *cobra.Command, config *configs.Config, run crawl.RunFunc) (err error) {
	ctx := cmd.Context()
	if err := cmp.Or(config.Server.Validate(), scheduler.Check(config)); err != nil {
		return asUsage(err)
	}
	endpoint, err := web.Listen(config.Server)
	if err != nil {
		return err
	}
	defer endpoint.Close()
	first := !web.HasAdminTokenFile()
	keys, err := web.LoadKeys()
	if err != nil {
		return asUsage(err)
	}
	db, err := storage.OpenOrCreate(ctx, config.DB)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	sources, err := scheduler.New(ctx, db, config, run, log)
	if err != nil {
		return err
	}
	defer sources.Close()
	server, err := web.New(db, sources, config, endpoint, keys, log)
	if err != nil {
		return err
	}
	statuses, err := sources.Statuses(ctx)
	if err != nil {
		return err
	}
	printSources(cmd, config, statuses)
	printEndpoint(cmd, endpoint, keys.Admin, first)

	ctx, stop := context.WithCancel(ctx)
	var keeper sync.WaitGroup
	defer keeper.Wait()
	defer stop()
	keeper.Go(func() {
		sources.Keep(ctx)
		sources.Close() // while the requests end
	})
	return server.Serve(ctx, endpoint)
}

// printSources says what will be served and crawled, and above all what will not be.
func printSources(cmd *cobra.Command, config *configs.Config, statuses []scheduler.Status) {
	w := cmd.ErrOrStderr()
	if len(statuses) == 0 {
		fmt.Fprintf(w, "%s has no sources yet. Run `%s` in another terminal, and its pages can be searched at once.\n",
			printable(config.DB), suggest(cmd, "crawl", "YOUR-SITE"))
	}
	for _, s := range statuses {
		fmt.Fprintf(w, "%s: %s.\n", printable(s.Name), count(s.Documents, "document"))
		if s.Private != "" && s.Documents > 0 {
			printNote(w, fmt.Sprintf("only the administrator can search it, as %s; to change that, put "+
				"{name: %q, audience: everyone} or named users under sources in %s", s.Private, s.Name, configs.DefaultFile))
		}
		printNote(w, s.Note)
		if s.NotCrawlable != "" && s.LastRun != nil {
			printNote(w, "it is not rescanned: "+s.NotCrawlable)
		}
	}
}

// printEndpoint writes the console's link to standard output, apart from the log.
func printEndpoint(cmd *cobra.Command, endpoint *web.Endpoint, token string, first bool) {
	link := endpoint.URL()
	if endpoint.InClear() {
		printNote(cmd.ErrOrStderr(), "tokens cross the network unencrypted: set tls_cert_file and tls_key_file, or serve behind an HTTPS proxy")
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Search API: %sapi/search?q=WORDS\n", link)
	if mayShowToken(cmd.OutOrStdout(), first) {
		fmt.Fprintln(cmd.OutOrStdout(), "Console:   ", link+"#token="+url.QueryEscape(token))
		return
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Console:   ", link)
	printNote(cmd.ErrOrStderr(), "sign in with what `rendex token --admin` prints for this user and environment")
}

// mayShowToken keeps the admin token out of logs. Output that is no terminal gets it only when it is new, as a container's
// user has little else to read, and systemd's journal, which other accounts read, never does.
func mayShowToken(w io.Writer, first bool) bool {
	return os.Getenv(web.AdminTokenVariable) == "" && (isTerminal(w) || first && os.Getenv("JOURNAL_STREAM") == "")
}
