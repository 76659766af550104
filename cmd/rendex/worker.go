package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/cluster"
)

func newWorkerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker --nats URL",
		Short: "Visit pages for the crawls of other machines",
		Long: `Visit pages for any "rendex crawl" or "rendex serve" with the same --nats and RENDEX_KEY.

A worker needs no index and no sources. After Ctrl-C or SIGTERM it takes a few
seconds to finish its pages, and hands back the rest.`,
		Example: "  RENDEX_KEY=... rendex worker --nats nats://nats.example.com",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			runAsBatch()
			config, err := loadConfig(cmd)
			if err != nil {
				return err
			}
			logger := log.New(cmd.ErrOrStderr(), "", log.LstdFlags)
			machine := config.Defaults().Browser
			if err := machine.Validate(); err != nil {
				return asUsage(err)
			}
			nats, err := connectNATS(cmd, config)
			if err != nil {
				return err
			} else if nats == nil {
				return asUsage(errors.New("a worker needs the address of NATS: give --nats URL, or set RENDEX_NATS"))
			}
			defer nats.Close()
			return nats.Work(cmd.Context(), machine, func(line string) { logger.Println(printable(line)) })
		},
	}
	addNATSFlag(cmd, "take visits from the NATS server at this `URL`")
	cmd.Flags().String("chrome", "", "the `path` of the browser, or the ws:// address of one that is running")
	cmd.Flags().String("tabs", "", "the `number` of pages of one source to render at once (default 4 a core)")
	cmd.Flags().Bool("visible", false, "show the pages in a window")
	return cmd
}

func addNATSFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().String("nats", "", fmt.Sprintf("%s; one with a password belongs in RENDEX_NATS", usage))
}

// addWorkersFlag gives a command that crawls the flag that hireWorkers obeys.
func addWorkersFlag(cmd *cobra.Command) {
	addNATSFlag(cmd, "leave the visits to the workers of the NATS server at this `URL`")
}

// connectNATS returns nil if no NATS server is set.
func connectNATS(cmd *cobra.Command, config *configs.Config) (*cluster.Cluster, error) {
	opts, err := config.NATS()
	if err != nil || opts.URL == "" {
		return nil, asUsage(err)
	}
	nats, err := cluster.Connect(cmd.Context(), opts, os.Getenv("RENDEX_KEY"))
	if errors.Is(err, cluster.ErrKey) {
		err = asUsage(err)
	}
	return nats, err
}

// hireWorkers returns what [crawl.Source.Via] takes, which is nil if no NATS server is set. The caller must dismiss them.
func hireWorkers(cmd *cobra.Command, config *configs.Config) (workers crawl.Workers, dismiss func(), err error) {
	nats, err := connectNATS(cmd, config)
	if nats == nil {
		return nil, func() {}, err
	}
	return nats, nats.Close, nil
}
