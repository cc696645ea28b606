package airbyte

import "strings"

// Legacy normalization quotes a keyword, which then keeps its case: on Postgres
// the fields Name and FirstName become the columns "Name" and firstname.

// standardKeywords are the key words of SQL and of Postgres, reserved or not, that could name a field.
const standardKeywords = ` a abs absolute access action add admin after aggregate all also always and any array as asc asin
 assignment at attribute attributes authorization avg before begin between bigint binary bit blob boolean both by c cache call
 called case cast catalog ceiling chain char character characters check checkpoint class classifier close cluster collation column
 columns comment comments commit condition conditional configuration conflict connect connection constraint constraints contains
 content continue control conversion convert copy cost count create cross csv cube current cursor cycle data database date day db
 dec decimal default defaults deferred defined degree delete delimiter depth desc describe descriptor diagnostics dictionary
 disable dispatch distinct do document domain double drop dynamic each element else empty enable encoding encrypted end enum error
 escape event every except exception exclude exclusive execute exists exp expression extension external extract false family fetch
 file filter final finish first flag float floor following for force foreign format forward found free from fs full function
 functions g general generated get global go grant group grouping handler having header hex hierarchy hold hour id identity if
 ignore import in include increment index indexes indicator initial inner input insert instance int integer integrity interval into
 is isolation join json k key keys label lag language large last lead left length level library like limit link ln load local
 location lock locked log logged lower m map mapping match matched matches max measures member merge method min minute mod mode
 module month more move name names namespace national natural nested new next no none not null nullable number numeric object of
 off offset old on one only open operator option options or order ordering others out outer output over overlay owner p pad
 parallel parameter partial partition pass password path pattern per percent period permission plan plans policy portion position
 power precision preserve primary prior private privileges procedure program publication quote quotes range rank read reads real
 recovery ref references refresh relative release replace replica reset restore result return returns right role routine row rows
 rule running scale schema scope search second section security select selective self sensitive sequence server session set sets
 share show simple size skip snapshot some source space specific sql start state statement static statistics storage stored strict
 string structure style subscription subset sum support system t table tables temp template temporary text then through ties time
 timestamp to token trailing transaction transform translation trigger trim true trusted type types union unique unknown until
 update upper uri usage user using valid validate validator value values varchar version view views when where window with within
 without work write xml year yes zone `

const snowflakeKeywords = ` all alter and any as between by case cast check column connect connection constraint create cross
 current current_date current_time current_timestamp current_user database default delete distinct drop else exists false following
 for from full grant group gscluster having ilike in increment inner insert intersect into is issue join lateral left like
 localtime localtimestamp minus natural not null of on or order organization qualify regexp revoke right rlike row rows sample
 schema select set some start table tablesample then to trigger true try_cast union unique update using values view when whenever
 where with `

func isStandardKeyword(name string) bool { return ListsWord(standardKeywords, name) }

func isSnowflakeKeyword(name string) bool { return ListsWord(snowflakeKeywords, name) }

// ListsWord reports whether a list of lower-case words, each after a space, holds a plain name in any case.
func ListsWord(list, name string) bool {
	word := " " + strings.ToLower(name)
	return strings.Contains(list, word+" ") || strings.Contains(list, word+"\n")
}
