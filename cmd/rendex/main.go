// Rendex crawls websites as their visitors see them, and searches what it found. Run rendex --help for the commands.
package main

import "os"

func main() {
	os.Exit(run(os.Args[1:]))
}
