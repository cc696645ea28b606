<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="dbtship shop" tests="6" failures="2" skipped="0">
  <testsuite name="findings" tests="2" failures="1" skipped="0">
    <testcase name="jinja-syntax at macros/my dates.sql:14" classname="findings" file="macros/my dates.sql" line="14">
      <failure message="This `{% if %}` is never closed, so no consumer can parse the package. Add `{% endif %}`."></failure>
    </testcase>
    <testcase name="version-differs at dbt_project.yml:2" classname="findings" file="dbt_project.yml" line="2">
      <system-out>warning: `version` is 1.0.0 and the last tag is 1.4.0. Set it to the next version.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="consumer test" tests="2" failures="1" skipped="0">
    <testcase name="bare consumer" classname="consumer test" time="3.210">
      <system-out>34 models compiled</system-out>
    </testcase>
    <testcase name="integration_tests" classname="consumer test" time="7.500">
      <failure message="broken: 1 model fails on the package&#39;s own fixtures.">models/daily_sales.sql:7: daily_sales: Binder Error: Referenced column &#34;discount&#34; not found&#xA;&#xA;LINE 7:   sum(discount) &gt; 0&#xA;              ^</failure>
      <system-out>4 seeds loaded, 31 models built (1 empty), 1 model failed, 2 models skipped, 18 tests passed&#xA;Empty: `fct_refunds`&#xA;Shim: Postgres macros stand in for DuckDB&#39;s.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="different results" tests="1" failures="0" skipped="0">
    <testcase name="dim_customers" classname="different results" file="models/dim_customers.sql" line="1">
      <system-out>It has 11 rows, and had 12.&#xA;`spend` differs in 3 rows: `10.5` became `9` where `id = 4`.&#xA;`note` differs in 1 row: `new` became empty.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="version" tests="1" failures="0" skipped="0">
    <testcase name="next version" classname="version">
      <system-out>Next version: 2.0.0 (major, from 1.4.0). 39 changes, 5 breaking, 1 accepted. The largest change is breaking, which needs a major release.</system-out>
    </testcase>
  </testsuite>
</testsuites>
