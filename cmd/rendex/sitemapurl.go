package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/robots"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/crawl/visit"
)

// maxListedSitemaps ends an index that makes up its children without end.
const maxListedSitemaps = 50_000

func (s *sitemapCommand) readURL(config *configs.Config, typed string) error {
	if s.base != "" {
		return asUsage(fmt.Errorf("--base is for a file, and there is none named %s: leave out --base to read a URL", typed))
	}
	source, err := config.SourceFor(typed, s.source)
	if err != nil {
		return asUsage(err)
	}
	return crawl.Look(s.cmd.Context(), config.DB, source, func(visitor *visit.Visitor) error { return s.follow(visitor, source) })
}

// follow reads the source's one URL, and each sitemap below it once.
func (s *sitemapCommand) follow(visitor *visit.Visitor, source crawl.Source) error {
	ctx, stderr := s.cmd.Context(), s.cmd.ErrOrStderr()
	queue := []visit.Job{{URL: source.URLs[0], Kind: visit.KindGivenSitemap}}
	met, failed := map[string]bool{queue[0].URL: true}, 0
	for i := 0; i < len(queue); i++ {
		in, err := visitor.Inspect(ctx, queue[i], visit.InspectOptions{})
		switch {
		case err != nil:
			return err
		case in.Result.Outcome == visit.Read:
			s.describe(in.URL, in.SitemapFormat, in.Result.Entries, in.Result.Reason)
		case i == 0 || !source.Sitemap.SkipOnError:
			return fmt.Errorf("%s: %s", in.URL, in.Result.Reason)
		default:
			failed, in.Result.Entries = failed+1, nil
			fmt.Fprintln(stderr, printable(in.URL+": failed: "+in.Result.Reason))
		}
		if i == 0 && in.SitemapFormat == sitemap.HTML && in.URL == scope.Origin(in.URL)+"/" {
			fmt.Fprintf(stderr, "  These are the links of the home page. A site's sitemap is usually %ssitemap.xml, or named in its robots.txt.\n", printable(in.URL))
		}
		if i == 0 && isDisallowed(ctx, visitor, source.Robots, in.URL) {
			fmt.Fprintln(stderr, "  A crawl would skip this sitemap: robots.txt disallows it.")
		}

		met[in.URL] = true
		pages := slices.DeleteFunc(in.Result.Entries, func(entry sitemap.Entry) bool {
			if entry.Sitemap && !met[entry.URL] {
				met[entry.URL], queue = true, append(queue, visit.Job{URL: entry.URL, Kind: visit.KindSitemap})
			}
			return entry.Sitemap
		})
		if err := s.print(pages, func(entry sitemap.Entry) string { return entry.URL }); err != nil {
			return err
		}
		if len(queue) > maxListedSitemaps+1 {
			return fmt.Errorf("the index leads to more than %d sitemaps: test one of its parts", maxListedSitemaps)
		}
		if i+1 < len(queue) {
			select {
			case <-time.After(source.DelayFor(scope.Origin(queue[i+1].URL))):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	if len(queue) > 1 {
		fmt.Fprintf(stderr, "In all: %s from %s; %d failed.\n", count(len(s.printed), "URL"), count(len(queue), "sitemap"), failed)
	}
	return nil
}

func isDisallowed(ctx context.Context, visitor *visit.Visitor, opts robots.Options, url string) bool {
	result, err := visitor.Visit(ctx, visit.RobotsJob(scope.Origin(url)))
	return err == nil && !robots.Parse(result.Robots, opts).Allowed(url)
}
