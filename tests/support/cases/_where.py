"""Where CI runs each case besides on Chromium with the newest Python: wherever the difference can change its verdict.

A topic's name stands for all its cases, and each other name for one case. `scripts/test` runs the rest too, but for the
oldest Python.
"""

# Firefox has its own input, its own order of events, its own reports of requests and loads, and its own layout.
ON_FIREFOX = {
    *("actions", "early", "loads", "own_work", "person", "ready", "targets"),
    # Errors and rejections.
    "a_rejection_that_is_caught_late_is_yes",
    "a_third_partys_throw_is_a_note",
    "an_old_rejection_that_is_reported_after_own_work_is_background",
    "the_backgrounds_rejection_from_another_place_is_no",
    "replaced_built_ins_hide_no_failure",
    # Requests and streams.
    "a_parting_word_is_not_waited_for",
    "an_aborted_write_is_yes",
    "a_failing_poll_is_background",
    "a_page_that_got_500_is_no",
    "a_page_that_does_not_answer_is_named",
    "a_redirect_keeps_its_final_status",
    "a_stream_that_breaks_off_is_no",
    "an_xhrs_stream_that_breaks_off_is_no",
    "a_stream_that_the_app_stops_has_ended",
    "a_handler_of_a_streams_later_message_is_own_work",
    "a_write_sent_on_to_sign_in_is_no",
    "a_retried_file_is_known_by_its_digest",
    "an_opaque_answer_is_read_off_the_wire",
    "a_download_of_an_error_is_unknown",
    "a_wrappers_own_failure_counts",
    # What Firefox lacks, or has in another form.
    "a_long_task_is_measured",
    "a_layout_shift_is_measured",
    "an_animation_is_seen_to_end",
    "a_write_after_a_view_transition_is_no",
    "a_style_compares_colours_and_lengths",
    "a_nameless_button_fails_a11y",
    "nothing_is_absent_from_a_pdf",
    "nothing_is_absent_from_a_declared_closed_root",
    "a_closed_shadow_root_is_read",
    # Layout and painting.
    "what_is_meant_is_no_flaw",
    "a_button_under_another_is_a_flaw",
    "text_in_the_colour_behind_it_does_not_show",
    "white_text_shows_on_a_fixed_backdrop_and_a_dark_scheme",
    "text_under_a_loader_does_not_show",
    "text_that_scrolls_out_from_under_a_header_shows",
    "an_image_map_is_worked_through_its_areas",
    "a_broken_picture_does_not_show",
    "closed_details_do_not_show",
    "text_spans_boxes_that_touch",
    "the_start_of_a_reversed_list_shows",
    "a_box_that_contains_its_size_and_paint_shows_nothing",
    "gradient_text_shows",
    "what_is_below_a_clamp_does_not_show",
    "a_card_shows_one_face",
    "a_toast_that_fades_in_and_out_counts",
    # Focus and editing.
    "an_inert_button_takes_no_key",
    "a_mask_that_reads_keys_is_filled",
    "a_fill_follows_the_focus",
    "a_maxlength_is_named",
}

# The user's own tab has synthetic input, sees no wire, and must pair again after each load. A case that says what it
# `needs` runs there too.
IN_THE_TAB = {
    *("actions", "loads", "person", "ready", "targets"),
    # What only the page reports there.
    "a_write_that_works_is_yes",
    "a_failed_xhr_is_no",
    "a_dropped_write_is_no",
    "a_write_after_a_timer",
    "a_write_after_a_picture_loads",
    "a_write_after_a_script_is_added",
    "a_write_in_flight_is_unknown",
    "a_throw_is_no",
    "a_rejection_is_no",
    "a_throw_in_a_rewritten_document_is_no",
    "an_aborted_write_is_yes",
    "a_third_partys_failure_is_a_note",
    "a_failing_poll_is_background",
    "a_page_that_got_500_is_no",
    "a_redirect_keeps_its_final_status",
    "a_stream_that_breaks_off_is_no",
    "a_write_sent_on_to_sign_in_is_no",
    "a_form_that_comes_back_invalid_in_a_200_is_refused",
    "a_cookie_is_compared_decoded",
    # The probe's own socket must stay out of the app's way, and carry all that the probe sends.
    "a_closed_socket_sends_nothing",
    "an_event_stream_is_heard",
    "a_flood_hides_no_error",
    "replaced_built_ins_hide_no_failure",
    "a_nameless_button_fails_a11y",
    "a_closed_shadow_root_is_read",
    "a_hidden_frame_shows_nothing",
    # Synthetic keys and scrolling.
    "an_inert_button_takes_no_key",
    "nor_one_behind_a_modal",
    "a_key_at_what_cannot_have_the_focus_goes_to_the_page",
    "a_box_that_hides_its_overflow_is_not_scrolled",
    "so_is_one_that_a_script_scrolls_by_the_wheel",
    "a_mask_that_reads_keys_is_filled",
    "and_typed_into",
    "a_plain_field_is_typed_onto",
    "a_fill_follows_the_focus",
    "a_field_of_tags_is_filled_once",
    "a_maxlength_is_named",
    "an_image_map_is_worked_through_its_areas",
}

# Python 3.6 has an older selenium and gevent, and differs in `re`, `json` and encodings. One case takes it through
# each path of the daemon's.
ON_THE_OLDEST_PYTHON = {
    # Input, dialogs and files.
    "a_prompt_is_answered",
    "typing_sends_each_key",
    "a_pointer_drag_arrives",
    "an_aria_combobox_is_selected_from",
    "a_hidden_file_input_takes_an_upload",
    "a_download_is_read",
    "a_spreadsheets_export_is_read",
    "a_miss_lists_what_is_near",
    # Loads, frames, workers and new tabs.
    "a_form_post_is_followed",
    "a_page_that_does_not_answer_is_named",
    "a_write_in_another_sites_frame_is_waited_for",
    "a_workers_console_is_read",
    "a_form_post_into_a_new_tab_is_followed",
    "modules_that_load_after_the_page_are_waited_for",
    # Requests, bodies and streams.
    "a_write_that_works_is_yes",
    "a_dropped_write_is_no",
    "a_write_in_flight_is_unknown",
    "a_retry_that_worked_is_yes",
    "a_retried_file_is_known_by_its_digest",
    "a_refused_mutation_is_no",
    "a_form_that_comes_back_invalid_in_a_200_is_refused",
    "an_opaque_answer_is_read_off_the_wire",
    "a_stream_that_ends_in_an_error_event_is_no",
    "a_silent_job_is_unknown",
    "an_older_intervals_autosave_is_the_typings",
    "a_flood_hides_no_error",
    "a_throw_is_no",
    # Predicates, and text beyond ASCII.
    "a_json_path_is_compared",
    "a_cookie_is_compared_decoded",
    "a_store_is_compared",
    "the_screen_agrees_with_its_store",
    "a_style_compares_colours_and_lengths",
    "a_nameless_button_fails_a11y",
    "a_row_that_came_before_its_refusal_is_no",
    "accents_and_direction_marks_do_not_matter",
    "a_script_with_no_spaces_matches_anywhere",
}
