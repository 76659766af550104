package main

import (
	"bufio"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/storage"
)

func newExportCommand() *cobra.Command {
	var source string
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print every indexed page as a line of JSON",
		Example: "  rendex export > pages.jsonl",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withIndex(cmd, func(db *storage.DB) error {
				out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
				for document, err := range db.Documents(cmd.Context(), source) {
					if err != nil {
						return err
					}
					if err := writeJSON(out, document); err != nil {
						return err
					}
				}
				return out.Flush()
			})
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "export only the source with this `name`")
	return cmd
}
