{#- The warehouse's type for text, bigint, decimal, double, boolean, date, timestamp, timestamptz or time. -#}
{% macro airbyte_type(type) -%}
    {{ return(adapter.dispatch('airbyte_type', 'PACKAGE')(type)) }}
{%- endmacro %}

{% macro default__airbyte_type(type) -%}
    {{ return({'decimal': 'decimal(38, 9)', 'double': 'double precision'}.get(type, type)) }}
{%- endmacro %}

{% macro redshift__airbyte_type(type) -%}
    {{ return({'text': 'varchar(65535)', 'decimal': 'decimal(38, 9)', 'double': 'double precision'}.get(type, type)) }}
{%- endmacro %}

{% macro snowflake__airbyte_type(type) -%}
    {{ return({'decimal': 'float', 'double': 'float', 'timestamp': 'timestamp_ntz', 'timestamptz': 'timestamp_tz'}.get(type, type)) }}
{%- endmacro %}

{% macro bigquery__airbyte_type(type) -%}
    {{ return({
        'text': 'string', 'bigint': 'int64', 'decimal': 'numeric', 'double': 'float64', 'boolean': 'bool',
        'timestamp': 'datetime', 'timestamptz': 'timestamp',
    }.get(type, type)) }}
{%- endmacro %}


{#- One member of a JSON object, as json or as one of the types above. An empty string is null unless the type is text. -#}
{% macro airbyte_extract(column, key, type) -%}
    {%- set value = adapter.dispatch('airbyte_member', 'PACKAGE')(column, key, type == 'json') -%}
    {%- if type == 'json' -%}
        {{ value }}
    {%- elif type == 'text' -%}
        cast({{ value }} as {{ PACKAGE.airbyte_type(type) }})
    {%- elif type == 'bigint' -%}
        {#- JSON may spell a whole number as 1.0. -#}
        cast(cast(nullif({{ value }}, '') as {{ 'numeric' if target.type == 'bigquery' else 'numeric(38, 0)' }}) as {{ PACKAGE.airbyte_type(type) }})
    {%- else -%}
        cast(nullif({{ value }}, '') as {{ PACKAGE.airbyte_type(type) }})
    {%- endif -%}
{%- endmacro %}

{#- The default is Postgres's. #}
{% macro default__airbyte_member(column, key, as_json) -%}
    {%- set name = "'" ~ key.replace("'", "''") ~ "'" -%}
    {%- if as_json -%}
        nullif(cast({{ column }} as jsonb) -> {{ name }}, 'null')
    {%- else -%}
        (cast({{ column }} as jsonb) ->> {{ name }})
    {%- endif -%}
{%- endmacro %}

{% macro duckdb__airbyte_member(column, key, as_json) -%}
    {%- set pointer = "'/" ~ key.replace('~', '~0').replace('/', '~1').replace("'", "''") ~ "'" -%}
    {%- if as_json -%}
        nullif(json_extract({{ column }}, {{ pointer }}), 'null')
    {%- else -%}
        json_extract_string({{ column }}, {{ pointer }})
    {%- endif -%}
{%- endmacro %}

{% macro snowflake__airbyte_member(column, key, as_json) -%}
    {%- set name = "'" ~ key.replace('\\', '\\\\').replace("'", "''") ~ "'" -%}
    {%- if as_json -%}
        strip_null_value(get({{ column }}, {{ name }}))
    {%- else -%}
        cast(get({{ column }}, {{ name }}) as text)
    {%- endif -%}
{%- endmacro %}

{% macro bigquery__airbyte_member(column, key, as_json) -%}
    {%- set path = '$."' ~ key.replace('\\', '\\\\').replace('"', '\\"') ~ '"' -%}
    {%- set literal = "'" ~ path.replace('\\', '\\\\').replace("'", "\\'").replace('\n', '\\n').replace('\r', '\\r') ~ "'" -%}
    {%- if as_json -%}
        parse_json(json_query({{ column }}, {{ literal }}), wide_number_mode => 'round')
    {%- else -%}
        json_value({{ column }}, {{ literal }})
    {%- endif -%}
{%- endmacro %}
