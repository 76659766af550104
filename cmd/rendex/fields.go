package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/storage"
)

// sampleLength is the most characters of a sample value that a line shows.
const sampleLength = 32

func newFieldsCommand() *cobra.Command {
	var source string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "fields",
		Short:   "List the metadata and fields of the indexed pages, with sample values",
		Example: "  rendex fields --source docs",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withIndex(cmd, func(_ *configs.Config, db *storage.DB) error {
				names, err := db.MetadataNames(cmd.Context(), source)
				switch {
				case err != nil:
					return err
				case asJSON:
					return writeJSON(cmd.OutOrStdout(), names)
				case len(names.Metadata)+len(names.Fields) == 0:
					fmt.Fprintf(cmd.ErrOrStderr(), "No metadata was found in %s.\n", count(names.Documents, "document"))
					return nil
				}
				table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				listNames(table, "METADATA", names.Metadata, names.Documents)
				if len(names.Metadata) > 0 && len(names.Fields) > 0 {
					fmt.Fprintln(table, "\t\t")
				}
				listNames(table, "FIELD", names.Fields, names.Documents)
				return table.Flush()
			})
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "look only at the source with this `name`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with whole values and a URL for each name")
	return cmd
}

func listNames(table io.Writer, heading string, names []storage.Name, documents int) {
	if len(names) > 0 {
		fmt.Fprintf(table, "%s\tDOCUMENTS\tSAMPLES\n", heading)
	}
	for _, name := range names {
		samples := make([]string, len(name.Samples))
		for i, sample := range name.Samples {
			if samples[i] = fmt.Sprintf("%.*s", sampleLength, sample); samples[i] != sample {
				samples[i] += "…"
			}
		}
		fmt.Fprintf(table, "%s\t%d of %d\t%s\n", printable(name.Name), name.Documents, documents, printable(strings.Join(samples, " | ")))
	}
}
