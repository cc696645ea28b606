package github

import (
	"fmt"
	"iter"

	gh "github.com/google/go-github/v60/github"
)

const (
	pageSize = 100
	// maxPages keeps one list from using up the hour's requests.
	maxPages = 100
)

// Each yields a list's items, and asks for a page only when it is reached. An error ends it.
func Each[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		page := gh.ListOptions{PerPage: pageSize}
		for range maxPages {
			items, response, err := list(page)
			if err != nil {
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if page.Page = response.NextPage; page.Page == 0 {
				return
			}
		}
		yield(none, fmt.Errorf("GitHub's list has more than %d pages, which is more than dbtship reads", maxPages))
	}
}

// All returns every item of a list.
func All[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var items []T
	for item, err := range Each(list) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
