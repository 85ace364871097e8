package main

import (
	"bufio"
	"fmt"
	"os"
	"sort"
	"strings"
)

// countWords tallies the words on standard input, ignoring case.
func countWords() (map[string]int, error) {
	counts := make(map[string]int)
	scanner := bufio.NewScanner(os.Stdin)
	scanner.Split(bufio.ScanWords)
	for scanner.Scan() {
		counts[strings.ToLower(scanner.Text())]++
	}
	return counts, scanner.Err()
}

func main() {
	counts, err := countWords()
	if err != nil {
		fmt.Fprintln(os.Stderr, "reading input:", err)
		os.Exit(1)
	}

	words := make([]string, 0, len(counts))
	for word := range counts {
		words = append(words, word)
	}
	sort.Slice(words, func(i, j int) bool { return counts[words[i]] > counts[words[j]] })

	for _, word := range words {
		fmt.Printf("%6d %s\n", counts[word], word)
	}
}
