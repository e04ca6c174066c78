# Debian's Python, which has Debian's packages.
set(pytest /usr/bin/python3 -B -m pytest -q -p no:cacheprovider)
add_test(NAME DashboardPage COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_page.py)
add_test(NAME DashboardRoutes COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_routes.py)
add_test(NAME GrafanaQueries COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_grafana.py)
set_tests_properties(DashboardPage DashboardRoutes GrafanaQueries
                     PROPERTIES ENVIRONMENT RANKMASK=$<TARGET_FILE:rankmask> TIMEOUT 600)

add_test(NAME AlertRules
         COMMAND promtool test rules ${PROJECT_SOURCE_DIR}/deploy/prometheus/alerts_test.yaml)
