package crawl

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rendex/rendex/storage"
)

const wikiPages = 12

// startDokuWiki starts Debian's DokuWiki, which only alice may read. revoke ends her logins, but keeps her password.
func startDokuWiki(t *testing.T) (address string, revoke func()) {
	host := &apache{dir: t.TempDir()}
	write := func(name, text string) {
		path := filepath.Join(host.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Error(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Error(err)
		}
	}
	for _, folder := range strings.Fields("attic cache index locks log media media_attic media_meta meta tmp") {
		write("data/"+folder+"/.keep", "")
	}
	write("sessions/.keep", "")
	write("prepend.php", fmt.Sprintf("<?php define('DOKU_CONF', '%s/conf/');", host.dir))
	// The wiki's many views of each page are left out, to keep the crawl short. It marks new pages noindex unless told.
	write("conf/local.php", fmt.Sprintf(`<?php $conf['savedir']='%s/data'; $conf['useacl']=1; $conf['dnslookups']=0; $conf['updatecheck']=0;
		$conf['indexdelay']=0; $conf['breadcrumbs']=0; $conf['disableactions']='backlink,index,recent,revisions,search,register,resendpwd,profile,edit,source,media';`, host.dir))
	write("conf/plugins.local.php", "<?php $plugins['testing']=0;")
	write("conf/acl.auth.php", "*\t@ALL\t0\n*\t@user\t1\n")
	hash := must(host.command(t, "php", "-r", "echo password_hash($argv[1], PASSWORD_BCRYPT, ['cost' => 4]);", portalPassword).Output())
	write("conf/users.auth.php", fmt.Sprintf("alice:%s:Alice:alice@example.test:user\n", hash))
	start := "====== Start ======\n"
	for i := range wikiPages {
		write(fmt.Sprintf("data/pages/private/p%d.txt", i), fmt.Sprintf("====== Memo ======\nThe word is secret%dx.", i))
		start += fmt.Sprintf("  * [[private:p%d]]\n", i)
	}
	write("data/pages/start.txt", start)

	address = freeAddress()
	host.serve(t, address, "php", "-d", "auto_prepend_file="+host.dir+"/prepend.php", "-d", "session.save_path="+host.dir+"/sessions",
		"-d", "opcache.enable_cli=1", "-S", address, "-t", "/usr/share/dokuwiki")
	return address, func() {
		// Its cookie holds the password under a key, and outlives a PHP session.
		sessions, _ := filepath.Glob(host.dir + "/sessions/sess_*")
		for _, file := range append(sessions, host.dir+"/data/meta/_htcookiesalt2") {
			if err := os.Remove(file); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestDokuWikiWithItsLoginRevokedMidCrawl(t *testing.T) {
	t.Parallel()
	address, revoke := startDokuWiki(t)
	var views, signOuts atomic.Int32
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	forward.Transport, forward.ErrorHandler = &http.Transport{DisableKeepAlives: true}, func(http.ResponseWriter, *http.Request, error) {}
	wiki := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if query.Get("do") == "logout" {
			signOuts.Add(1)
		}
		if r.URL.Path == "/doku.php" && strings.HasPrefix(query.Get("id"), "private:") && views.Add(1) == wikiPages/2 {
			time.Sleep(time.Second) // the requests before it have been answered by then
			revoke()
		}
		forward.ServeHTTP(w, r)
	}))
	defer wiki.Close()

	db, source := newDB(t), quick(wiki.URL+"/doku.php")
	source.Login.URL, source.Fetch.Username, source.Fetch.Password = wiki.URL+"/doku.php?do=login", "alice", portalPassword
	summary := crawl(t, db, source)
	documents := stored(db)
	for i := range wikiPages {
		if !slices.ContainsFunc(documents, func(d storage.Document) bool { return strings.Contains(d.Text, fmt.Sprintf("secret%dx", i)) }) {
			t.Errorf("page %d is missing", i)
		}
	}
	for _, d := range documents {
		if strings.Contains(d.Text, "Permission Denied") || strings.Contains(d.Text, "Password") {
			t.Errorf("%s is stored as a login page", d.URL)
		}
	}
	if summary.Logins != 2 || summary.Failed > 0 || signOuts.Load() > 0 {
		t.Errorf("%d sign-outs, %+v", signOuts.Load(), summary)
	}
}
