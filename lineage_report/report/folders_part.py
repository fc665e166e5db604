"""The `folders` of the page's `graph` part, which docs/page-data.md describes."""

# It starts from `tables`, so a table that the report leaves out adds no folder.
FOLDERS = """
    with table_folders as (
        select id, min(folder) as folder from tables join resolved.objects using (table_name)
        where folder is not null group by id
    ), folder_names as (
        select folder, row_number() over (order by folder) - 1 as number
        from (select distinct folder from table_folders)
    )
    select if(count(number) = 0, null, json_object(
        'names', (select list(folder order by number) from folder_names),
        'tables', list(coalesce(number, -1) order by id)
    ))
    from tables left join table_folders using (id) left join folder_names using (folder)
    where exists (from table_folders)
"""
