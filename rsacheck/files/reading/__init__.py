"""Files to the model: scenes, findings and data tables, with every typo refused."""
