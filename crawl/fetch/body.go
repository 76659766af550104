package fetch

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	// maxEncodings bounds the decompressors, and so the memory, that one response can ask for.
	maxEncodings = 4
	// maxZstdWindow is the limit that RFC 9659 sets for HTTP.
	maxZstdWindow = 8 << 20
	// maxPreallocation is how far a Content-Length is believed before the bytes arrive.
	maxPreallocation = 1 << 20
)

var errTooLarge = errors.New("body too large")

// readBody undoes the values of a Content-Encoding header, and reads up to limit bytes of the result.
func readBody(resp *http.Response, header []string, limit int64) ([]byte, error) {
	encodings := strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(header, " "), ",", " ")))
	switch {
	case resp.ContentLength == 0:
		return nil, nil
	case resp.ContentLength > limit && len(encodings) == 0:
		return nil, errTooLarge
	case len(encodings) > maxEncodings:
		return nil, errors.New("too many content encodings")
	}

	r := resp.Body
	for _, encoding := range slices.Backward(encodings) {
		decoded, err := decompress(r, encoding)
		if err != nil {
			return nil, err
		}
		defer func() { _ = decoded.Close() }()
		r = decoded
	}

	var body bytes.Buffer
	body.Grow(int(min(resp.ContentLength, maxPreallocation)) + bytes.MinRead)
	_, err := body.ReadFrom(http.MaxBytesReader(nil, r, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errTooLarge
	}
	return body.Bytes(), err
}

// decompress ignores an unknown encoding, as browsers do: servers put such things as "utf-8" there.
func decompress(r io.Reader, encoding string) (io.ReadCloser, error) {
	switch encoding {
	case "gzip", "x-gzip":
		return gzip.NewReader(r)
	case "deflate":
		return inflate(r)
	case "br":
		return io.NopCloser(brotli.NewReader(r)), nil
	case "zstd":
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(r), nil
}

// inflate also reads a stream without the zlib header that the standard asks for, as browsers do.
func inflate(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(r)
	if head, err := buffered.Peek(2); err == nil && (head[0]&0x0f != 8 || binary.BigEndian.Uint16(head)%31 != 0) {
		return flate.NewReader(buffered), nil
	}
	return zlib.NewReader(buffered)
}
