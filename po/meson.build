# scripts/update-translations extracts the strings.
i18n.gettext('levelbrush')
