"""GEO's series, DataSets and SOFT files."""
