package loginseq

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

// codeMargin is how much of its period a code must have left, so that it does not expire while it is typed.
const codeMargin = 3 * time.Second

// codes makes one-time codes, as RFC 6238 describes.
type codes struct {
	secret string
	opts   totp.ValidateOpts
}

func newCodes(secret string) (codes, error) {
	c := codes{secret: secret, opts: totp.ValidateOpts{Period: 30, Digits: otp.DigitsSix}}
	if key, err := otp.NewKeyFromURL(secret); err == nil && key.Type() == "totp" {
		c = codes{secret: key.Secret(), opts: totp.ValidateOpts{Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm()}}
	}
	// Sites show the secret in groups.
	c.secret = strings.NewReplacer(" ", "", "-", "").Replace(c.secret)
	if _, err := totp.GenerateCodeCustom(c.secret, time.Now(), c.opts); err != nil || c.secret == "" || c.opts.Period == 0 {
		return c, errors.New("the TOTP secret is neither Base32 (A to Z and 2 to 7) nor an otpauth://totp/ URL: " +
			"copy the key that the site shows beside its QR code")
	}
	return c, nil
}

// next returns a code of a later period than after, and that period. It waits for one if need be, since servers refuse
// a code that they have seen.
func (c codes) next(ctx context.Context, after int64) (code string, period int64, err error) {
	length := int64(c.opts.Period)
	period = time.Now().Add(min(codeMargin, time.Duration(length)*time.Second/4)).Unix() / length
	// A period far ahead was noted under a wrong clock, or another length.
	if after == period || after == period+1 {
		period = after + 1
	}
	start := time.Unix(period*length, 0)
	select {
	case <-time.After(time.Until(start)):
	case <-ctx.Done():
		return "", 0, ctx.Err()
	}
	code, err = totp.GenerateCodeCustom(c.secret, start, c.opts)
	return code, period, err
}
