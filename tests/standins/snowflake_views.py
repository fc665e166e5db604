"""Columns of the views in SNOWFLAKE.ACCOUNT_USAGE. A column with no type is text.

The wide views leave out statistics and settings that say nothing about lineage or cost.
"""

VIEWS = {
    "query_history": """
        query_id, query_text, database_id number, database_name, schema_id number, schema_name, query_type,
        session_id number, user_name, role_name, warehouse_id number, warehouse_name, warehouse_size,
        warehouse_type, cluster_number number, query_tag, execution_status, error_code, error_message,
        start_time timestamp_ltz, end_time timestamp_ltz, total_elapsed_time number, bytes_scanned number,
        bytes_written number, rows_produced number, rows_inserted number, rows_updated number,
        rows_deleted number, rows_unloaded number, compilation_time number, execution_time number,
        queued_provisioning_time number, queued_repair_time number, queued_overload_time number,
        transaction_blocked_time number, credits_used_cloud_services number(38,9), query_load_percent number,
        is_client_generated_statement boolean, transaction_id number, child_queries_wait_time number,
        role_type, query_hash, query_hash_version number, query_parameterized_hash,
        query_parameterized_hash_version number, user_type""",
    "access_history": """
        query_id, query_start_time timestamp_ltz, user_name, direct_objects_accessed array,
        base_objects_accessed array, objects_modified array, object_modified_by_ddl object,
        policies_referenced array, parent_query_id, root_query_id""",
    "query_attribution_history": """
        query_id, parent_query_id, root_query_id, warehouse_id number, warehouse_name, query_hash,
        query_parameterized_hash, query_tag, user_name, start_time timestamp_ltz, end_time timestamp_ltz,
        credits_attributed_compute number(38,9), credits_used_query_acceleration number(38,9)""",
    "query_metering_history": """
        query_id, warehouse_id number, warehouse_name, query_metering_hour timestamp_ltz,
        query_start_time timestamp_ltz, query_end_time timestamp_ltz, parent_query_id, root_query_id,
        user_id number, user_name, role_name, query_hash, query_parameterized_hash, query_tag,
        credits_used_compute number(38,9), credits_used_cloud_services number(38,9),
        credits_used number(38,9)""",
    "warehouse_metering_history": """
        start_time timestamp_ltz, end_time timestamp_ltz, warehouse_id number, warehouse_name,
        credits_used number(38,9), credits_used_compute number(38,9),
        credits_used_cloud_services number(38,9), credits_attributed_compute_queries number(38,9)""",
    "object_dependencies": """
        referenced_database, referenced_schema, referenced_object_name, referenced_object_id number,
        referenced_object_domain, referencing_database, referencing_schema, referencing_object_name,
        referencing_object_id number, referencing_object_domain, dependency_type""",
    "tables": """
        table_id number, table_name, table_schema_id number, table_schema, table_catalog_id number,
        table_catalog, table_owner, table_type, is_transient, is_iceberg, is_dynamic, is_hybrid,
        clustering_key, row_count number, bytes number, retention_time number, created timestamp_ltz,
        last_altered timestamp_ltz, last_ddl timestamp_ltz, last_ddl_by, deleted timestamp_ltz, comment""",
    "views": """
        table_id number, table_name, table_schema_id number, table_schema, table_catalog_id number,
        table_catalog, table_owner, view_definition, is_secure, created timestamp_ltz,
        last_altered timestamp_ltz, last_ddl timestamp_ltz, last_ddl_by, deleted timestamp_ltz, comment""",
    "columns": """
        column_id number, column_name, table_id number, table_name, table_schema_id number, table_schema,
        table_catalog_id number, table_catalog, ordinal_position number, column_default, is_nullable,
        data_type, character_maximum_length number, numeric_precision number, numeric_scale number,
        is_identity, comment, deleted timestamp_ltz""",
    "tag_references": """
        tag_database, tag_schema, tag_id number, tag_name, tag_value, object_database, object_schema,
        object_id number, object_name, object_deleted timestamp_ltz, domain, column_id number, column_name,
        apply_method""",
}


def columns_of(view):
    """The Snowflake type of each of a view's columns."""
    pairs = (column.split() for column in VIEWS[view.lower()].replace(",\n", ", ").split(", "))
    return {name: kind[0] if kind else "varchar" for name, *kind in pairs}
