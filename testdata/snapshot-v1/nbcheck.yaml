documents:
  - {paths: [docs/tea.ipynb], inputs: [docs/prices.csv], outputs: [docs/total.json]}
