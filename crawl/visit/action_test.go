package visit

import (
	"strings"
	"testing"
)

func TestWhichURLsAreActions(t *testing.T) {
	for want, targets := range map[bool]string{
		true: `post.php?post=7&x=y&_wpnonce=a1 mod.php?sesskey=a1&hide=3 doku.php?id=a&sectok=a1 x?csrfmiddlewaretoken=a1 x?_token=a1
			Vote.jspa?atl_token=a1 index.php?title=A&action=edit doku.php?id=a&do=revert x?action=trashcomment&c=1 x?task=item.delete
			posts/7/delete node/7/edit?destination=/ comment/7/approve?token=a1 admin/appearance/default?token=a1 #/posts/7/remove
			posts/delete/7 Posts/Delete/5 Posts/5/Delete delete.php?id=7 deleteUser.do?x=y&userId=3 list?delete=7 x?action=deletedocument
			posts/3f2b8c1e-aaaa-4bbb-8ccc-0123456789ab/delete api/2/posts/7/delete x?mode=approved&action=delete platform/7/delete
			posts/7/delete.php posts/7/remove.json?x=y`,
		false: `docs/api/delete docs/csrf docs/2/removed-features x?q=delete x?action=view x?action=editorial x?mode=delivery
			list?page_token=a1 file.pdf?token=a1 x?csrf= authorize?client_id=a&nonce=a1 2024/05/edit
			v2/delete 2024/edit api/2/delete voir?annonce=12 voir?id_annonce=3 x?platformKey=ios x?mode=approved x?mode=disabled
			x?action=deleted_items x?do=deletedItems enablement/guide?token=a1 docs/delete?version=2 docs/delete/overview x?delete=false
			docs/16/delete.html`,
	} {
		for target := range strings.FieldsSeq(targets) {
			if got := isAction("https://a.test/" + target); got != want {
				t.Errorf("%s is an action: %t", target, got)
			}
		}
	}
}
