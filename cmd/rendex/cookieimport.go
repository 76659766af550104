package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/storage"
)

const maxCookieFile = 32 << 20

// importCookies creates the index only once the file has given something to put in it.
func importCookies(cmd *cobra.Command, path string) error {
	ctx := cmd.Context()
	config, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	db, err := storage.Open(ctx, config.DB)
	if err == nil {
		defer db.Close()
	} else if !errors.Is(err, storage.ErrNoIndex) {
		return err
	}
	source, err := sourceOfJar(ctx, config, db, sourceFlag(cmd))
	if err != nil {
		return err
	}
	var sites []string
	if all, _ := cmd.Flags().GetBool("all"); !all {
		sites = sitesOf(source)
	}
	in, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer in.Close()
	file, err := readCookieFile(in, sites)
	if err != nil {
		return asUsage(fmt.Errorf("cannot import %s: %w", inputName(path), err))
	}
	if len(file.State.Cookies)+len(file.State.Storage) == 0 {
		return fmt.Errorf("%s has nothing for %s%s: export it again while signed in there, or correct --source",
			inputName(path), source.Name, describeSkipped(file))
	}

	if db == nil {
		if db, err = storage.OpenOrCreate(ctx, config.DB); err != nil {
			return err
		}
		defer db.Close()
	}
	if err := crawl.EditJar(ctx, db, source.Name, func(saved *loginseq.Saved) { saved.Import(file.State) }); err != nil {
		return err
	}
	taken := count(len(file.State.Cookies), "cookie")
	if origins := len(file.State.Storage); origins > 0 {
		taken += " and the local storage of " + count(origins, "origin")
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Imported %s into %s%s.\n", taken, printable(source.Name), describeSkipped(file))
	return nil
}

// sitesOf returns the URLs whose sites a source needs the cookies of.
func sitesOf(source crawl.Source) (urls []string) {
	for _, typed := range slices.Concat(source.URLs, source.Fetch.CredentialOrigins, []string{source.Login.URL}) {
		if url, err := scope.Start(typed); err == nil {
			urls = append(urls, url)
		}
	}
	return urls
}

func readCookieFile(in io.Reader, sites []string) (*loginseq.CookieFile, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxCookieFile+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxCookieFile:
		return nil, fmt.Errorf("it is over %d MB: export only the site's cookies", maxCookieFile>>20)
	}
	return loginseq.ParseCookieFile(data, sites)
}

func describeSkipped(file *loginseq.CookieFile) string {
	var parts []string
	for _, skipped := range []struct {
		n   int
		why string
	}{{file.Expired, "expired"}, {file.Invalid, "invalid"}, {file.Foreign, "for other sites, which --all keeps"}} {
		if skipped.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", skipped.n, skipped.why))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (skipped " + strings.Join(parts, ", ") + ")"
}
