package scope

import (
	"net/url"
	"path"
	"regexp"
	"strings"
)

// FileName returns the last segment of a URL's path, without its escapes. It is "" for a folder.
func FileName(url string) string {
	_, name := path.Split(split(url).path)
	return Unescape(name)
}

// Unescape undoes the percent escapes in a text, unless that has a percent sign of its own.
func Unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// MayBeAsset tells whether the extension of url is that of an image, media file, archive, font, script or style sheet.
// That proves nothing: /wiki/Node.js and /wiki/File:Map.png are pages.
func MayBeAsset(url string) bool {
	switch extension := strings.ToLower(path.Ext(split(url).path)); extension {
	case ".cjs", ".css", ".js", ".mjs":
		return true
	default:
		return isBinary(extension)
	}
}

// fileFolder matches the folders in which sites keep files and no pages.
var fileFolder = regexp.MustCompile(`/_?(?:assets|static|img|images|fonts|uploads|wp-content|sites/default/files)/`)

// IsAsset tells whether url is so surely not a page that it is not worth a request: it names a binary file in a folder
// for such. Scripts never count, as code browsers show them as pages under the same folders.
func IsAsset(url string) bool {
	address := strings.ToLower(split(url).path)
	return isBinary(path.Ext(address)) && fileFolder.MatchString(address)
}

func isBinary(extension string) bool {
	switch extension {
	case ".apng", ".avif", ".bmp", ".gif", ".heic", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp",
		".aac", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav",
		".avi", ".flv", ".m3u8", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".ogv", ".webm", ".wmv",
		".7z", ".apk", ".bz2", ".deb", ".dmg", ".exe", ".gz", ".iso", ".jar", ".msi", ".rar", ".rpm", ".tar", ".tgz",
		".xz", ".zip", ".zst", ".wasm",
		".eot", ".otf", ".ttf", ".woff", ".woff2":
		return true
	}
	return false
}
