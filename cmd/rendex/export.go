package main

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/storage"
)

// documents is what an export reads. Ranging over it again gives the same documents.
type documents = iter.Seq2[storage.Document, error]

// exportFormat is one value of --format.
type exportFormat struct {
	write func(io.Writer, documents) error
	// omit are the parts of a document that write has no use for.
	omit []storage.Part
}

func exportFormatNamed(name string) (exportFormat, error) {
	switch strings.ToLower(name) {
	case "jsonl", "json":
		return exportFormat{exportJSON, []storage.Part{storage.PartCitations, storage.PartHTML}}, nil
	case "csv":
		return exportFormat{exportCSV, []storage.Part{storage.PartCitations, storage.PartHTML, storage.PartMetadata}}, nil
	case "markdown", "md":
		return exportFormat{exportMarkdown, []storage.Part{storage.PartCitations, storage.PartMetadata}}, nil
	}
	return exportFormat{}, asUsage(fmt.Errorf("--format is %q: use jsonl, csv or markdown", name))
}

func newExportCommand() *cobra.Command {
	var source, formatName string
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print every indexed page as JSON lines, CSV or Markdown",
		Example: `  rendex export > pages.jsonl
  rendex export --format csv > pages.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("export prints the pages: to save them, write > %s", shellQuote(args[0]))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			format, err := exportFormatNamed(formatName)
			if err != nil {
				return err
			}
			return withIndex(cmd, func(_ *configs.Config, db *storage.DB) error {
				out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
				write := func(all documents) error { return format.write(out, all) }
				if err := db.Snapshot(cmd.Context(), source, format.omit, write); err != nil {
					return err
				}
				return out.Flush()
			})
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "export only the source with this `name`")
	cmd.Flags().StringVar(&formatName, "format", "jsonl", "the `format`: jsonl, csv or markdown")
	return cmd
}

func exportJSON(w io.Writer, all documents) error {
	for d, err := range all {
		if err != nil {
			return err
		}
		d.Definitions = nil // they only repeat the text
		if err := writeJSON(w, d); err != nil {
			return err
		}
	}
	return nil
}
