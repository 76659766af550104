package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rendex/rendex/cmd/internal/web"
)

func newTokenCommand() *cobra.Command {
	var (
		user          string
		groups        []string
		life          time.Duration
		admin, secret bool
	)
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Print a token with which a user may search, or one of the server's secrets",
		Example: `  rendex token --user ada@example.com --group staff --expires 8h
  rendex token --admin
  rendex token --secret`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var token string
			switch {
			case admin:
				token, err = web.AdminToken()
			case secret:
				token, err = web.TokenSecret()
			default:
				token, err = issueToken(strings.TrimSpace(user), groups, life)
			}
			if err != nil {
				return asUsage(err)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), token)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&user, "user", "", "the `name` of the user")
	flags.StringArrayVar(&groups, "group", nil, "the `name` of a group that the user is in; may be repeated")
	flags.DurationVar(&life, "expires", time.Hour, "the `time` for which the token is valid")
	flags.BoolVar(&admin, "admin", false, "print the admin token")
	flags.BoolVar(&secret, "secret", false, "print the secret with which a back end signs users' tokens")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if admin && secret || (admin || secret) && slices.ContainsFunc([]string{"user", "group", "expires"}, flags.Changed) {
			return asUsage(errors.New("--admin and --secret each stand alone: leave out the other flags"))
		}
		return nil
	}
	return cmd
}

func issueToken(user string, groups []string, life time.Duration) (string, error) {
	switch {
	case user == "":
		return "", errors.New("say whose token to print: add --user NAME, or --admin")
	case life < time.Second:
		return "", fmt.Errorf("--expires is %s: give at least 1s, such as 8h", life)
	}
	secret, err := web.TokenSecret()
	if err != nil {
		return "", err
	}
	return web.Issue(secret, user, groups, time.Now().Add(life))
}
