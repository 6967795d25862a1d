const words = (text: string) => new Set(text.trim().split(/\s+/));

/** They give a whole number, or a date: one date less another is a number of days. */
export const WHOLE_FUNCTIONS = words(`
  count length char_length cardinality array_length position strpos width_bucket jsonb_array_length
  num_nulls num_nonnulls st_npoints st_numgeometries st_dimension date make_date to_date`);

/** They give a whole number when given whole numbers. */
export const TYPE_KEEPING_FUNCTIONS = words("sum min max abs mod mode percentile_disc");

/** On `geometry` they would work in degrees. */
export const MEASURES = words(`
  st_area st_length st_perimeter st_distance st_dwithin st_buffer`);

/**
 * All that an expression may call: each works on its arguments alone. A read-only transaction would
 * still let a function end another session, take a lock, or read a file or an undeclared table.
 */
export const FUNCTIONS = new Set([
  ...WHOLE_FUNCTIONS,
  ...TYPE_KEEPING_FUNCTIONS,
  ...MEASURES,
  ...words(`
    avg stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp regr_slope
    regr_intercept regr_r2 percentile_cont bool_and bool_or every string_agg array_agg

    round floor ceil ceiling trunc sign div sqrt cbrt power pow exp ln log log10 pi radians degrees
    sin cos tan asin acos atan atan2

    lower upper initcap btrim ltrim rtrim left right substr substring split_part replace translate
    concat concat_ws starts_with unaccent regexp_replace regexp_match regexp_like regexp_substr
    like_escape similar_to_escape to_char to_number array_to_string string_to_array

    now age extract date_part date_trunc date_bin timezone overlaps make_interval to_timestamp

    json_extract_path_text jsonb_extract_path_text jsonb_typeof

    st_x st_y st_xmin st_xmax st_ymin st_ymax st_point st_makepoint st_makeenvelope st_setsrid
    st_geomfromtext st_astext st_geohash st_geometrytype geometrytype st_isvalid st_isempty
    st_makevalid st_centroid st_pointonsurface st_envelope st_convexhull st_simplifypreservetopology
    st_snaptogrid st_union st_collect st_intersection st_difference st_intersects st_contains
    st_covers st_coveredby st_within st_touches st_crosses st_overlaps st_disjoint st_equals`),
]);
