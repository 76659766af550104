package main

import (
	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
)

func newRootCommand() *cobra.Command {
	root := asParent(&cobra.Command{
		Use:   "rendex",
		Short: "Make a website searchable as its visitors see it",
		Example: `  rendex demo
  rendex crawl example.com
  rendex search opening hours`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	})
	root.SetFlagErrorFunc(explainFlag)
	root.SetVersionTemplate("rendex {{.Version}}\n")
	root.PersistentFlags().String("db", configs.DefaultDB, "the index `file`")
	root.PersistentFlags().String("config", "", "the configuration `file` (default "+configs.DefaultFile+", if there is one)")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Crawl and search:", newDemoCommand(), newCrawlCommand(), newSearchCommand(), newServeCommand(), newExportCommand())
	group("Find out why:", newLogCommand(), newRenderCommand(), newSitemapCommand(), newFieldsCommand(), newDoctorCommand())
	group("Set up and manage:", newInitCommand(), newImportCommand(), newLoginCommand(), newCookiesCommand(),
		newIndexCommand(), newTokenCommand(), newWorkerCommand())
	root.AddCommand(newVersionCommand())
	return root
}
