"""The dashboard's source. `forgehand_infra.site` builds it."""
