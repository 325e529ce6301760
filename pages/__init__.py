"""The pages of the app. Each gathers input, calls the core and draws."""
