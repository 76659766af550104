package render

import (
	"bytes"
	"context"
	"encoding/xml"
	"image"
	_ "image/gif" // each of these teaches image.DecodeConfig a format
	_ "image/jpeg"
	_ "image/png"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/vincent-petithory/dataurl"
	_ "golang.org/x/image/webp" // likewise
	"golang.org/x/sync/errgroup"
)

const (
	// imageHead is the most that is read of an image. A photo's metadata can precede its size by this much.
	imageHead    = 256 << 10
	imagesAtOnce = 16
	// An image whose size cannot be read gets the one that CSS gives to such things.
	defaultImageWidth, defaultImageHeight = 300, 150
)

// probedImage is the outcome of an image that Chrome did not load. See agent/media.js.
type probedImage struct {
	URL  string    `json:"url"`
	Size imageSize `json:"size"`
}

// imageSize is zero for an image that is missing or broken.
type imageSize struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// probeImages reads just enough of each image to learn its size.
func (l *load) probeImages(ctx context.Context, urls []string) []probedImage {
	probed := make([]probedImage, len(urls))
	var group errgroup.Group
	group.SetLimit(imagesAtOnce)
	for i, rawURL := range urls {
		group.Go(func() error {
			probed[i] = probedImage{URL: rawURL, Size: l.probeImage(ctx, rawURL)}
			return nil
		})
	}
	_ = group.Wait()
	return probed
}

func (l *load) probeImage(ctx context.Context, rawURL string) imageSize {
	unknown := imageSize{Width: defaultImageWidth, Height: defaultImageHeight}
	if data, err := dataurl.DecodeString(rawURL); err == nil {
		return readImageSize(bytes.NewReader(data.Data), data.ContentType())
	}
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme == "data" || u.Scheme == "blob" {
		return unknown
	}
	pool := l.tab.pool
	if (u.Scheme != "http" && u.Scheme != "https") || pool.blocklist.blocks(l.url, u) {
		return imageSize{}
	}

	start, ep := time.Now(), endpointOf(http.MethodGet, rawURL)
	var asked delivery
	asked.question.add([]byte(rawURL))
	waiting, cancel := context.WithDeadline(ctx, pool.endpoints.deadline(openRequest{endpoint: ep, start: start, delivery: &asked}))
	defer cancel()
	defer l.watch.record(start, "image", rawURL)
	req, err := http.NewRequestWithContext(waiting, http.MethodGet, rawURL, nil)
	if err != nil {
		return imageSize{}
	}
	req.Header.Set("Accept", "image/webp,image/png,image/svg+xml,image/*;q=0.8")
	req.Header.Set("Referer", l.url.Scheme+"://"+l.url.Host+"/")
	resp, err := (&http.Client{Transport: withCookies{pool}}).Do(req)
	if err != nil {
		if ctx.Err() == nil && waiting.Err() != nil {
			pool.endpoints.outwaited(ep, time.Since(start), 0)
			pool.endpoints.exchanged(ep, &asked.exchange)
			return unknown
		}
		return imageSize{}
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return imageSize{}
	}
	return readImageSize(io.LimitReader(resp.Body, imageHead), resp.Header.Get("Content-Type"))
}

// withCookies adds the pool's cookies to each hop of a request, as Chrome would have.
type withCookies struct{ pool *Pool }

func (t withCookies) RoundTrip(req *http.Request) (*http.Response, error) {
	if header := t.pool.state.Snapshot().CookieHeader(req.URL); header != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Cookie", header)
	}
	return t.pool.transport.RoundTrip(req)
}

func readImageSize(r io.Reader, contentType string) imageSize {
	size := imageSize{Width: defaultImageWidth, Height: defaultImageHeight}
	if strings.HasPrefix(contentType, "image/svg") {
		decoder := xml.NewDecoder(r)
		for token, err := decoder.RawToken(); err == nil; token, err = decoder.RawToken() {
			if root, ok := token.(xml.StartElement); ok {
				return svgSize(root, size)
			}
		}
		return size
	}
	if config, _, err := image.DecodeConfig(r); err == nil {
		return imageSize{Width: config.Width, Height: config.Height}
	}
	if strings.HasPrefix(contentType, "image/") {
		return size
	}
	return imageSize{}
}

// svgSize returns size with the sides that the root element gives in pixels.
func svgSize(root xml.StartElement, size imageSize) imageSize {
	for _, attr := range root.Attr {
		pixels, err := strconv.ParseFloat(strings.TrimSuffix(attr.Value, "px"), 64)
		switch {
		case err != nil || !(pixels > 0 && pixels < math.MaxInt32):
		case attr.Name.Local == "width":
			size.Width = int(math.Ceil(pixels))
		case attr.Name.Local == "height":
			size.Height = int(math.Ceil(pixels))
		}
	}
	return size
}
