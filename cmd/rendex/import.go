package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs/coveo"
)

func newImportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Print a Coveo source's JSON as a configuration file",
		Long: `Print a Coveo source's JSON as a configuration file.

FILE holds Web or Sitemap sources, in the raw or the flat form or in a snapshot;
- is standard input. What cannot be carried over is listed on standard error,
with the variables that stand for secrets.`,
		Example: "  rendex import source.json > rendex.yaml",
		Args:    needsOne("name the JSON file of a Coveo source, or - for standard input"),
		RunE:    func(cmd *cobra.Command, args []string) error { return importSources(cmd, args[0]) },
	}
}

// importSources loads no configuration, as the shell may just have emptied that file for the output.
func importSources(cmd *cobra.Command, path string) error {
	in, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer in.Close()
	result, err := coveo.Import(in)
	if err != nil {
		return asUsage(fmt.Errorf("cannot import %s: %w", inputName(path), err))
	}
	if _, err := cmd.OutOrStdout().Write(result.YAML); err != nil {
		return err
	}
	reportImport(cmd.ErrOrStderr(), result)
	return nil
}

func reportImport(w io.Writer, result *coveo.Result) {
	for _, source := range result.Sources {
		fmt.Fprintf(w, "Imported %s.\n", source.Name)
		for _, line := range source.Lines() {
			fmt.Fprintln(w, " ", line)
		}
	}
	for _, skipped := range result.Skipped {
		fmt.Fprintln(w, "Skipped:", skipped)
	}
}
