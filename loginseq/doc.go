// Package loginseq signs a crawl in, and keeps it so.
//
// A [Session] holds the cookies and web storage that the HTTP client and every Chrome tab share. A [Login] fills it:
// by finding the form unaided (standard.go), by the user's steps (sequence.go), or by a person at a window. The
// password goes only to the origins that may have it (guard.go), and a login that has sent it and does not reach the
// site counts as refused (outcome.go).
//
// During a crawl, each answer is judged for signs of a lost login (judge.go). A sign is checked against a page that is
// known to need the login, and only then is one new login made for all (keep.go).
//
// Visits in other processes use a [Replica] of the session, which a [Primary] keeps up to date (share.go).
package loginseq
