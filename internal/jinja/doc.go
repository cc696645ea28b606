// Package jinja parses and evaluates dbt's dialect of Jinja 3.1, with no access
// to files, the network, the clock or the environment.
//
// What only a warehouse or a consumer's project could tell is an [Opaque] value.
// It is never guessed: whatever is computed from it is opaque too, it prints as
// a marker, and a branch on it is put to the [Host].
//
// Inside the package a fault unwinds by panic, as in text/template. Every
// exported entry point turns that into an error.
package jinja
